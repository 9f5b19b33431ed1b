// Package vendorstate keeps what other vendors' clients need beside their parts: the names by which they
// know tests, the plans that they were given, and what they say over several requests.
package vendorstate

import (
	"time"

	"sickbay/internal/server/store"
)

// A Service stores that state for the edges in package compat. Each of its methods checks its caller's rights.
type Service struct {
	store *store.Store
	now   func() time.Time
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time) Service {
	return Service{store: db, now: now}
}
