// Package access says who is calling and what they may do.
// It keeps tokens, members and sessions, and reads the audit log.
package access

import (
	"time"

	"sickbay/internal/server/store"
)

// A Service keeps tokens, members and sessions.
// Each of its methods checks its caller's rights, or else a credential that it is given.
type Service struct {
	store   *store.Store
	now     func() time.Time
	issuers *issuerCache
}

// New returns the service of a database.
func New(db *store.Store, now func() time.Time) Service {
	return Service{store: db, now: now, issuers: &issuerCache{}}
}
