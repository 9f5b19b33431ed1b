// Package history reads stored parts back as runs, builds and timelines, for the services that need them.
//
// Nothing here checks a caller's rights. That is why it is below the folder unchecked, which no edge may import.
package history

import (
	"time"

	"sickbay/internal/server/store"
)

// A Reader reads the history in a database.
type Reader struct {
	store *store.Store
	now   func() time.Time
}

// NewReader returns the reader of a database.
func NewReader(db *store.Store, now func() time.Time) Reader {
	return Reader{store: db, now: now}
}
