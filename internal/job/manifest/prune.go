package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/trackrecord"
)

func parsePruning(o *object) trackrecord.Policy {
	p := trackrecord.Policy{Days: cmp.Or(o.number("days"), trackrecord.DefaultDays), MinExecutions: cmp.Or(o.number("minExecutions"), trackrecord.DefaultExecutions)}
	if p.ProtectedDays = cmp.Or(o.number("protectedDays"), 2*p.Days); p.ProtectedDays < p.Days {
		o.fault("protectedDays", "protected tests would have to pass for less time than others; make it %d or more", p.Days)
	}
	return p
}

// Expiring reports whether it is time to warn of the entry's expiry, or that has passed.
func (e Entry) Expiring(now time.Time) bool { return daysLeft(e.Expires, now) <= warningDays }

// Drop returns the edit that deletes some entries, all or none. They must still be as they were read.
func Drop(entries ...Entry) Edit {
	return func(m *Manifest, doc *document, _ time.Time) (first int, _ error) {
		for _, e := range entries {
			if !slices.ContainsFunc(m.Entries, e.same) {
				return 0, fmt.Errorf("%s: the entry for %q has just been changed; try again", e.Source, e.Selector)
			}
		}
		list, err := doc.entries()
		for i, e := range slices.Backward(m.Entries) {
			if err == nil && slices.ContainsFunc(entries, e.same) {
				removeElement(list.array(), i)
				first = i
			}
		}
		return first, err
	}
}
