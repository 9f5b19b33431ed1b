// Package rules keeps the quarantine rules that a history stores, and says what state they put each test in.
package rules

import (
	"time"

	"sickbay/internal/server/ingest"
	"sickbay/internal/server/query"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
	"sickbay/internal/server/unchecked/history"
)

// A Service creates, ends and lists rules. Each of its methods checks its caller's rights.
type Service struct {
	store   *store.Store
	now     func() time.Time
	history history.Reader
	changes change.Maker
	query   query.Service
	ingest  ingest.Service
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time, queries query.Service, jobs ingest.Service) Service {
	return Service{
		store:   db,
		now:     now,
		history: history.NewReader(db, now),
		changes: change.NewMaker(db, now),
		query:   queries,
		ingest:  jobs,
	}
}
