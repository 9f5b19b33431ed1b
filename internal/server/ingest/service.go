// Package ingest is what a job asks of a history: its rules and its shard plan when it starts, and a place for its
// part when it ends. It also deletes the runs that are past their retention.
package ingest

import (
	"time"

	"sickbay/internal/server/query"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// A Service takes in the work of jobs. Each of its methods checks its caller's rights.
type Service struct {
	store   *store.Store
	now     func() time.Time
	history history.Reader
	query   query.Service
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time, queries query.Service) Service {
	return Service{store: db, now: now, history: history.NewReader(db, now), query: queries}
}
