package hunt

import (
	"slices"
	"time"

	"sickbay/internal/core/triage"
)

const (
	// A hunt's triages are short, since each starts from conditions that have just made its test fail.
	triageRepeat   = 20
	triageShuffles = 3
	// A triage gets the time left, divided by the number of tests that wait, or by mostTimeShares if more do.
	mostTimeShares = 4
	// It needs the time of leastStarts of its runner to show anything, and is given that of ampleStarts if there is so much.
	leastStarts = 10
	ampleStarts = 50
)

// explain triages the finds that have no cause yet, and tries each cause that it learns on the others.
func (h *hunt) explain() {
	// The finds that have come since an earlier triage often have its cause.
	for _, earlier := range those(h.ledger.tests, func(t *test) bool { return t.triaged && t.hasCause() }) {
		if slices.ContainsFunc(h.unexplained(), func(t *test) bool { return !t.triaged }) {
			h.shareCauses(earlier)
		}
	}

	for subject := h.nextToTriage(); subject != nil && !h.stopped(); subject = h.nextToTriage() {
		subject.triaged = true

		note, err := h.lab.Triage(h.ctx, triage.Brief{
			Pace:     h.Pace,
			Test:     subject.ref,
			Repeat:   triageRepeat,
			Shuffles: triageShuffles,
			Box:      h.timeBox(),
			Suite:    refsOf(offBench(h.ledger.units)),
			Leads:    subject.leads(),
		}, h.restrictionFor(subject))
		if err != nil {
			h.warn("%s could not be triaged: %v", subject.ref.Result(), err)
			continue
		}
		h.runs += note.Runs
		subject.note = &note
		if subject.hasCause() {
			h.shareCauses(subject)
		}
	}
}

// restrictionFor keeps the triage of a test from running the whole suite, if that has tests which hang, or are left out.
func (h *hunt) restrictionFor(subject *test) Restriction {
	units := those(h.ledger.units, func(t *test) bool { return !t.benched || t == subject.unit })
	place := slices.Index(units, subject.unit)
	return func(c triage.Conditions) triage.Conditions {
		if !c.Suite || h.isWholeSuite(units) || place < 0 {
			return c
		}
		c.Suite = false
		c.Before = refsOf(units[:place])
		c.After = refsOf(units[place+1:])
		return c
	}
}

// unexplained returns the finds that have no cause.
func (h *hunt) unexplained() []*test {
	return those(h.ledger.tests, func(t *test) bool { return t.isFind() && !t.hasCause() })
}

// nextToTriage returns a find that has yet to be triaged. It returns nil if there is none, or no time.
func (h *hunt) nextToTriage() *test {
	waiting := h.unexplained()
	next := slices.IndexFunc(waiting, func(t *test) bool { return !t.triaged })
	if next < 0 {
		return nil
	}
	if h.timeLeft() < leastStarts*h.costs.quickestStart {
		h.lackedTime = true
		return nil
	}
	return waiting[next]
}

// timeBox returns the time for the next triage.
func (h *hunt) timeBox() time.Duration {
	others := len(those(h.unexplained(), func(t *test) bool { return !t.triaged }))
	share := h.timeLeft() / time.Duration(min(others+1, mostTimeShares))
	return min(max(share, ampleStarts*h.costs.quickestStart), h.timeLeft())
}
