package health

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Log is runs in the order of their starts. It indexes only failures, so a pass costs one bit. The zero value is empty.
type Log struct {
	runs, apart []*Run
	groups      map[groupKey]*group
	failures    map[TestNumber][]*Incident
	// ids saves hashing a signature for each of its failures.
	ids map[result.Signature]string
}

// A group is the runs of one build, of one commit and variant, or of one branch and variant, which is a line.
type group struct{ runs []*Run }

type groupKey struct {
	build, commit, branch, variant string
	line, queued                   bool
}

// An Incident is a failure in its place in a log.
type Incident struct {
	FailedTest
	Run          *Run
	signatureIDs []string

	build, commit, line *group
	position            int // in the line
}

func (l *Log) join(key groupKey, run *Run) *group {
	g := l.groups[key]
	if g == nil {
		g = &group{}
		l.groups[key] = g
	}
	g.runs = append(g.runs, run)
	return g
}

// Add appends a run.
func (l *Log) Add(run *Run) {
	if run.Apart {
		l.apart = append(l.apart, run)
		return
	}
	if l.runs = append(l.runs, run); l.groups == nil {
		l.groups, l.failures, l.ids = map[groupKey]*group{}, map[TestNumber][]*Incident{}, map[result.Signature]string{}
	}
	build, commit := l.join(groupKey{build: run.Build}, run), &group{}
	if run.Commit != "" {
		commit = l.join(groupKey{commit: run.Commit, variant: run.Variant}, run)
	}
	line := l.join(groupKey{branch: run.Branch, variant: run.Variant, line: true, queued: run.Queued}, run)
	for _, f := range run.Failures {
		in := &Incident{f, run, nil, build, commit, line, len(line.runs) - 1}
		for _, s := range f.Signatures {
			if l.ids[s] == "" {
				l.ids[s] = s.ID()
			}
			in.signatureIDs = append(in.signatureIDs, l.ids[s])
		}
		l.failures[f.Test] = append(l.failures[f.Test], in)
	}
}

// Failed returns the tests that have an incident.
func (l *Log) Failed() []TestNumber { return slices.Sorted(maps.Keys(l.failures)) }

// Incidents returns a test's from a time on, oldest first.
func (l *Log) Incidents(t TestNumber, from time.Time) []*Incident {
	all := l.failures[t]
	return all[sort.Search(len(all), func(i int) bool { return !all[i].Run.Started.Before(from) }):]
}

// since returns those of some runs that started at a time or later.
func since(runs []*Run, from time.Time) []*Run {
	return runs[sort.Search(len(runs), func(i int) bool { return !runs[i].Started.Before(from) }):]
}

// RanSince reports whether a test was executed from a time on.
func (l *Log) RanSince(t TestNumber, from time.Time) bool {
	return slices.ContainsFunc(since(l.runs, from), func(r *Run) bool { return r.Ran(t) })
}

// executions yields the runs that executed a test, and whether it failed hard in each.
func executions(t TestNumber, runs iter.Seq2[int, *Run]) iter.Seq2[*Run, bool] {
	return func(yield func(*Run, bool) bool) {
		for _, r := range runs {
			if r.Ran(t) && !yield(r, r.hard.has(t)) {
				return
			}
		}
	}
}

// Before yields the test's earlier executions on the same branch and variant, nearest first, and whether each was a hard failure.
func (in *Incident) Before() iter.Seq2[*Run, bool] {
	return executions(in.Test, slices.Backward(in.line.runs[:in.position]))
}

// After yields its later ones.
func (in *Incident) After() iter.Seq2[*Run, bool] {
	return executions(in.Test, slices.All(in.line.runs[in.position+1:]))
}

// InBuild counts the test's executions in all jobs of the CI run, and the hard failures among them.
func (in *Incident) InBuild() (ran, hard int) {
	for _, r := range in.build.runs {
		if r.Ran(in.Test) {
			ran++
		}
		if r.hard.has(in.Test) {
			hard++
		}
	}
	return ran, hard
}

// PassOnCommit returns the first run in which the test passed on the same commit and variant, or nil.
func (in *Incident) PassOnCommit() *Run {
	for _, r := range in.commit.runs {
		if r.Ran(in.Test) && !r.hard.has(in.Test) && in.isRepeatedBy(r) {
			return r
		}
	}
	return nil
}

// isRepeatedBy reports whether another run of the test can be taken to have the leg in which it failed.
//
// Legs of one variant cannot be told apart, so that takes as many of them. A re-run may have
// fewer, since it is an execution of its own only if it replaced each leg that failed.
func (in *Incident) isRepeatedBy(r *Run) bool {
	isWholeRerun := r.Build == in.Run.Build && r.Started.After(in.Run.Started) && !r.CutShort
	return isWholeRerun || r.countFurtherLegs(in.Test) >= in.Run.countFurtherLegs(in.Test)
}

// Weigh adds to a guard what the log says of a test's latest executions.
func (l *Log) Weigh(guard *rule.Evidence, t TestNumber, variant string, now time.Time) {
	seen, seenInVariant := 0, false
	for r, hard := range executions(t, slices.Backward(since(l.runs, now.Add(-Window)))) {
		if seen++; hard && seen <= rule.LastExecutions {
			guard.Hard = min(guard.Hard+1, rule.LastExecutions)
		}
		if r.Variant == variant && !seenInVariant {
			guard.FailedLast, seenInVariant = guard.FailedLast || hard, true
		}
		if seen >= rule.LastExecutions && seenInVariant {
			return
		}
	}
}
