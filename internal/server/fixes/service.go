// Package fixes keeps triage notes, and follows the fixes that come of them.
package fixes

import (
	"time"

	"sickbay/internal/server/query"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/change"
)

// A Service takes a test from its triage to its release. Each of its methods checks its caller's rights.
type Service struct {
	store   *store.Store
	now     func() time.Time
	changes change.Maker
	query   query.Service
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time, queries query.Service) Service {
	return Service{store: db, now: now, changes: change.NewMaker(db, now), query: queries}
}
