package health

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/rule"
)

// A Flake is a failure that has been proven one.
type Flake struct {
	*Incident
	Proven time.Time
	// OnSameCode means that it passed on a retry or on the same commit, and not only in the runs around it.
	OnSameCode bool
}

// Flakes are one test's, oldest first.
type Flakes []Flake

// Flakes returns those of a test that were proven within a time before now.
func (l *Log) Flakes(t TestNumber, now time.Time, within time.Duration) (flakes Flakes) {
	for _, in := range l.Incidents(t, now.Add(-within-(Span-Window))) {
		if f := in.prove(); !f.Proven.IsZero() && now.Sub(f.Proven) <= within {
			flakes = append(flakes, f)
		}
	}
	return flakes
}

// prove dates a flake by the first event that showed it to be one. Any other failure gets no date.
func (in *Incident) prove() Flake {
	f := Flake{Incident: in}
	if ran, hard := in.InBuild(); in.Run.Outage || ran >= 4 && 2*hard >= ran { // too wide to be chance
		return f
	}
	if pass := in.PassOnCommit(); !in.Hard || pass != nil && pass.Started.Before(in.Run.Started) {
		f.Proven, f.OnSameCode = in.Run.Started, true
	} else if pass != nil {
		f.Proven, f.OnSameCode = pass.Started, true
	}
	if in.Run.OnDefaultBranch && !in.Run.Queued && in.firstPassed(in.Before()) != nil {
		if next := in.firstPassed(in.After()); next != nil && (f.Proven.IsZero() || next.Started.Before(f.Proven)) {
			f.Proven = next.Started
		}
	}
	return f
}

// firstPassed returns the first of some executions, unless that was a hard failure or may lack the leg that failed.
func (in *Incident) firstPassed(executions iter.Seq2[*Run, bool]) *Run {
	for r, hard := range executions {
		if !hard && in.isRepeatedBy(r) {
			return r
		}
		break
	}
	return nil
}

// Signatures returns, by the ID of each, when a flake with it was last proven.
func (flakes Flakes) Signatures() map[string]time.Time {
	proven := map[string]time.Time{}
	for _, f := range flakes {
		for _, id := range f.signatureIDs {
			if f.Proven.After(proven[id]) {
				proven[id] = f.Proven
			}
		}
	}
	return proven
}

// Proofs are what a guard needs of a test's flakes.
type Proofs struct {
	Signatures map[string]time.Time `json:"signatures,omitempty" doc:"When a flake with each was last proven"`
	Spotless   bool                 `json:"spotless,omitzero" doc:"All its failures of the last 30 days are proven flakes"`
}

func (l *Log) proofs(t TestNumber, flakes Flakes, now time.Time) Proofs {
	from := now.Add(-Window)
	older := sort.Search(len(flakes), func(i int) bool { return !flakes[i].Run.Started.Before(from) })
	return Proofs{flakes.Signatures(), len(flakes)-older == len(l.Incidents(t, from))}
}

// Guard returns the guard of a test that has some proofs. Log.Weigh completes it.
func (m Monitor) Guard(proofs Proofs, now time.Time) *rule.Evidence {
	guard := &rule.Evidence{AnySignature: m.AnySignature, MostHard: 2, MostFailing: m.MostFailing}
	if m.TrustRecord {
		guard.AnySignature, guard.MostHard = m.AnySignature || proofs.Spotless, 1
	}
	for _, id := range slices.Sorted(maps.Keys(proofs.Signatures)) {
		if now.Sub(proofs.Signatures[id]) <= Window {
			guard.Signatures = append(guard.Signatures, id)
		}
	}
	return guard
}

// describe says what the latest flake did, and how many there were.
func (flakes Flakes) describe(within time.Duration) string {
	if len(flakes) == 0 {
		return fmt.Sprintf("no proven flake in %d days", within/day)
	}
	last := flakes[len(flakes)-1]
	what := "failed then passed %s"
	switch {
	case !last.Hard:
		what = "failed then passed on a retry %s"
	case !last.OnSameCode:
		what = "failed %s between two passes"
	case slices.Index(last.commit.runs, last.PassOnCommit()) < slices.Index(last.commit.runs, last.Run):
		what = "passed then failed %s"
	}
	if what = fmt.Sprintf(what, last.Run.where()); len(flakes) == 1 {
		return fmt.Sprintf("%s, once in %d days", what, within/day)
	}
	return fmt.Sprintf("%s, the latest of %d flakes in %d days", what, len(flakes), within/day)
}

// where names a run so that a person can look it up.
func (r *Run) where() string {
	if r.Commit == "" {
		return "in run " + r.Build
	}
	return fmt.Sprintf("on commit %.7s", r.Commit)
}
