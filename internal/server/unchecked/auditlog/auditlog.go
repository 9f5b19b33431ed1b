// Package auditlog writes the audit log, for the services that change something.
//
// Nothing here checks a caller's rights. That is why it is below the folder unchecked, which no edge may import.
package auditlog

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/server/store"
)

// Add gives an event its ID and stores it. Call it in the transaction that makes the change,
// so that there is never a change without its event, nor an event without its change.
func Add(ctx context.Context, w store.Writer, event model.Event) error {
	event.ID = model.NewID("e-", 12)
	return w.AddEvent(ctx, event)
}
