// Package query answers questions about the runs that a history has stored. It changes nothing.
package query

import (
	"time"

	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// A Service reads runs, results and what follows from them. Each of its methods checks its caller's rights.
type Service struct {
	store   *store.Store
	now     func() time.Time
	history history.Reader
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time) Service {
	return Service{store: db, now: now, history: history.NewReader(db, now)}
}
