// Package transfer moves a whole history: by export and import, and by backup. Only an admin of all suites may.
package transfer

import (
	"time"

	"sickbay/internal/server/store"
)

// A Service moves a database's contents. Each of its methods checks its caller's rights.
type Service struct {
	store *store.Store
	now   func() time.Time
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time) Service {
	return Service{store: db, now: now}
}
