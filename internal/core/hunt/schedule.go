package hunt

import (
	"iter"
	"slices"
	"time"
)

// A family is a series of variations of one kind. They are made as they are needed, from what is known by then.
type family struct {
	name string
	// weight is the family's share of the time, against those of the others.
	weight     time.Duration
	variations iter.Seq[*variation]
}

// A turn is a family's place in a schedule.
type turn struct {
	family
	pull func() (*variation, bool)
	stop func()

	isDone bool
	made   int
	spent  time.Duration
	// freeSweeps is how many more of its sweeps do not count against its share.
	freeSweeps int
}

// freeSweepsAfterSuspect is how many sweeps a family gets for nothing after one that showed a new suspect.
// Where one seed or order shows a flake, the next few are the likeliest to show more.
const freeSweepsAfterSuspect = 2

// count takes in one of the family's sweeps.
func (t *turn) count(took time.Duration, showedSuspect bool) {
	t.made++
	t.freeSweeps = max(t.freeSweeps-1, 0)
	if showedSuspect {
		t.freeSweeps = freeSweepsAfterSuspect
	}
	if t.freeSweeps == 0 {
		t.spent += took
	}
}

func (t *turn) close() {
	t.isDone = true
	t.stop()
}

// A schedule shares the time among families. The one goes next that has had least of its share, so a family of slow
// sweeps cannot crowd out the others. Among equals, as all are at first, it is the one that was given first.
type schedule struct{ turns []*turn }

func newSchedule(families []family) *schedule {
	s := &schedule{}
	for _, f := range families {
		s.add(f)
	}
	return s
}

func (s *schedule) add(f family) {
	pull, stop := iter.Pull(f.variations)
	s.turns = append(s.turns, &turn{family: f, pull: pull, stop: stop})
}

// next returns the next variation and its family's turn, or nil if there is no more to try.
func (s *schedule) next() (*variation, *turn) {
	for due := s.due(); due != nil; due = s.due() {
		v, hasMore := due.pull()
		if !hasMore {
			due.close()
		} else if len(v.order) > 0 {
			return v, due
		}
	}
	return nil, nil
}

func (s *schedule) due() *turn {
	var due *turn
	for _, t := range s.turns {
		if !t.isDone && (due == nil || t.spent/t.weight < due.spent/due.weight) {
			due = t
		}
	}
	return due
}

// hasPromise reports whether some family has yet to be tried, or has just shown a new suspect.
func (s *schedule) hasPromise() bool {
	return slices.ContainsFunc(s.turns, func(t *turn) bool { return !t.isDone && (t.made == 0 || t.freeSweeps > 0) })
}

func (s *schedule) isDone() bool { return s.due() == nil }

func (s *schedule) close() {
	for _, t := range s.turns {
		t.stop()
	}
}
