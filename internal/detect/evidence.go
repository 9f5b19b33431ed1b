package detect

import (
	"fmt"
	"math/bits"
	"slices"
	"time"
)

// Evidence excuses a failure, and not a test, on the four conditions of docs/backtest.md.
type Evidence struct {
	// AnySignature lets a flake of one kind vouch for a failure of another.
	AnySignature bool
	// MostFailing is the most tests that may fail in a run.
	MostFailing int

	tests    []record
	variants map[string]*[]inVariant
}

const (
	proofLasts = 30 * day
	// Of so many of a test's last executions, at most mostHard may be hard failures.
	lastExecutions, mostHard = 10, 2
	// remembered is how many builds and commits of a test are kept. Their runs come close together.
	remembered = 8
)

type record struct {
	proofs []proof
	// hard has a bit for each execution, with the latest lowest.
	hard   uint16
	builds []*build
}

// A build counts a test's executions in the variants of one CI run.
type build struct {
	key       string
	ran, hard int
}

// broken reports whether the test failed too widely there for that to be chance.
func (b *build) broken() bool { return b.ran >= 4 && 2*b.hard >= b.ran }

// A proof is a failure that turned out to be a flake, unless the rest of its build says otherwise.
type proof struct {
	signature string
	build     *build
	at        time.Time
}

type inVariant struct {
	ran, lastHard bool
	// lone is the last execution, if it was a hard failure on the default branch after an execution that was none.
	lone    *suspect
	commits []atCommit
}

type atCommit struct {
	commit   string
	passed   bool
	suspects []*suspect
}

// A suspect is a failure that is not yet known to be a flake.
type suspect struct {
	proof
	proven bool
}

func (r *record) prove(s *suspect, now time.Time) {
	if s != nil && !s.proven {
		s.proven, s.at = true, now
		r.proofs = append(slices.DeleteFunc(r.proofs, func(p proof) bool { return now.Sub(p.at) > proofLasts }), s.proof)
	}
}

// recent returns the item of a short list that is wanted, or else adds one.
func recent[T any](list *[]T, wanted func(*T) bool, fresh func() T) *T {
	for i := range slices.Backward(*list) {
		if wanted(&(*list)[i]) {
			return &(*list)[i]
		}
	}
	if len(*list) == remembered {
		*list = slices.Delete(*list, 0, 1)
	}
	*list = append(*list, fresh())
	return &(*list)[len(*list)-1]
}

func (e *Evidence) variant(name string) *[]inVariant {
	if e.variants == nil {
		e.variants = map[string]*[]inVariant{}
	}
	if e.variants[name] == nil {
		e.variants[name] = new([]inVariant)
	}
	return e.variants[name]
}

// Observe takes a run in.
func (e *Evidence) Observe(run *Run) {
	variant := e.variant(run.Variant)
	for _, t := range run.Passed {
		at(&e.tests, t).execute(run, at(variant, t), nil)
	}
	for i, f := range run.Failures {
		at(&e.tests, f.Test).execute(run, at(variant, f.Test), &run.Failures[i])
	}
}

// execute takes in one execution, which passed at once if there is no failure.
func (r *record) execute(run *Run, v *inVariant, f *Failure) {
	b := *recent(&r.builds, func(b **build) bool { return (*b).key == run.Build }, func() *build { return &build{key: run.Build} })
	same := &atCommit{}
	if run.Commit != "" {
		same = recent(&v.commits, func(c *atCommit) bool { return c.commit == run.Commit }, func() atCommit { return atCommit{commit: run.Commit} })
	}
	var own, lone *suspect
	if f != nil {
		own = &suspect{proof: proof{signature: f.Signature, build: b}}
		same.suspects = append(same.suspects, own)
	}
	hard := f != nil && f.Hard
	if b.ran, r.hard = b.ran+1, r.hard<<1; hard {
		b.hard, r.hard = b.hard+1, r.hard|1
		if run.OnDefaultBranch && v.ran && !v.lastHard {
			lone = own
		}
	} else if same.passed = true; run.OnDefaultBranch {
		r.prove(v.lone, run.Started)
	}
	if same.passed {
		for _, s := range same.suspects {
			r.prove(s, run.Started)
		}
		same.suspects = nil
	}
	v.ran, v.lastHard, v.lone = true, hard, lone
}

// Tick has nothing to do, since proofs are dated.
func (*Evidence) Tick(time.Time) {}

func (r *record) proven(now time.Time, fits func(signature string) bool) bool {
	return slices.ContainsFunc(r.proofs, func(p proof) bool { return now.Sub(p.at) <= proofLasts && !p.build.broken() && fits(p.signature) })
}

// Holds reports whether a test has a proven flake that is recent.
func (e *Evidence) Holds(t Test, now time.Time) bool {
	return at(&e.tests, t).proven(now, func(string) bool { return true })
}

// Objects names the first condition that a failure does not meet.
func (e *Evidence) Objects(run *Run, f Failure) string {
	r := at(&e.tests, f.Test)
	switch hard := bits.OnesCount16(r.hard & (1<<lastExecutions - 1)); {
	case !e.Holds(f.Test, run.Started):
		return "it has no proven flake in the last 30 days"
	case !r.proven(run.Started, func(signature string) bool { return e.AnySignature || signature == f.Signature }):
		return "its proven flakes failed in other ways"
	case at(e.variant(run.Variant), f.Test).lastHard:
		return "it failed the last time in this variant too"
	case hard > mostHard:
		return fmt.Sprintf("it failed %d of its last %d executions", hard, lastExecutions)
	case len(run.Failures) > e.MostFailing:
		return fmt.Sprintf("%d tests failed in this run", len(run.Failures))
	}
	return ""
}
