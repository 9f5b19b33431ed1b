package change

import (
	"context"
	"math"
	"strings"
	"time"

	"sickbay/internal/core/model"
)

// The audit log's entries on renames have the present ID as their subject, and the former ID in their detail.
const (
	actionLink   = "test.link"
	actionUnlink = "test.unlink"
	// actionRevive is logged where the trunk runs a former name again.
	actionRevive   = "test.revive"
	formerIDPrefix = "from "

	// labelMoved is the reason of the entries by which a label went with its test.
	labelMoved = "the test was renamed"
)

// A RenameDecision is the making or the undoing of a rename.
type RenameDecision struct {
	At time.Time
	// To is the ID that the test was given, or had until the rename was undone.
	To, Reason string
	// ByHand marks a rename that a person has undone.
	Undone, ByHand bool
}

// RenameDecisions returns, by former ID, the audit log's latest word on each rename.
func (tx Tx) RenameDecisions(ctx context.Context) (map[string]RenameDecision, error) {
	log, err := tx.wholeLog(ctx)
	return renameDecisionsIn(log), err
}

// wholeLog returns the suite's audit log, with what was added last first.
func (tx Tx) wholeLog(ctx context.Context) ([]model.Event, error) {
	log, err := tx.DB.Events(ctx, tx.Suite.ID, model.Paging{Limit: math.MaxInt32})
	return log.Items, err
}

// renameDecisionsIn goes by time, since an import adds old entries to the end of the log. The log's order settles a tie.
func renameDecisionsIn(log []model.Event) map[string]RenameDecision {
	latest := map[string]RenameDecision{}
	for _, event := range log {
		if event.Action != actionLink && event.Action != actionUnlink && event.Action != actionRevive {
			continue
		}
		id := strings.TrimPrefix(event.Detail, formerIDPrefix)
		if event.At.After(latest[id].At) {
			latest[id] = RenameDecision{
				At:     event.At,
				To:     event.Subject,
				Reason: event.Reason,
				Undone: event.Action != actionLink,
				ByHand: event.Action == actionUnlink,
			}
		}
	}
	return latest
}

// labelsMovedIn returns the labels that a link took from a former ID, and those of them that were new to the other test.
func labelsMovedIn(log []model.Event, formerID string, link RenameDecision) (taken, given []string) {
	for _, event := range log {
		if event.Reason != labelMoved || !event.At.Equal(link.At) {
			continue
		}
		if event.Action == "label.remove" && event.Subject == formerID {
			taken = append(taken, event.Detail)
		}
		if event.Action == "label.add" && event.Subject == link.To {
			given = append(given, event.Detail)
		}
	}
	return taken, given
}
