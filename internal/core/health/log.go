package health

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"time"

	"sickbay/internal/core/result"
)

// A Log holds runs in the order of their starts. It indexes only failures, so a pass costs one bit.
// The zero value is an empty log.
type Log struct {
	// runs are the runs of whole suites. runsApart are those of tests without their suite, which are not indexed.
	runs, runsApart []*Run

	builds  map[string]*runGroup
	commits map[commitKey]*runGroup
	lines   map[lineKey]*runGroup

	// incidents holds each test's failures, oldest first.
	incidents map[TestNumber][]*Incident
	// finds holds the flakes that hunts have found, for each test, oldest first.
	finds map[TestNumber]Flakes
	// signatureIDs saves hashing a signature again for each of its failures.
	signatureIDs map[result.Signature]string
}

// A runGroup is the runs that share a key, oldest first. Incidents point to it, and so see the runs that come later.
type runGroup struct{ runs []*Run }

// A commitKey groups the runs of the same code in the same variant.
type commitKey struct{ commit, variant string }

// A lineKey groups the runs that follow one another on one branch and in one variant. Such a group is called a line.
// A merge queue's runs form a line of their own.
type lineKey struct {
	branch, variant string
	queued          bool
}

// Add appends a run, which must have started no earlier than those that the log has.
func (l *Log) Add(run *Run) {
	if run.Apart {
		l.runsApart = append(l.runsApart, run)
		return
	}
	if l.runs == nil {
		l.makeIndexes()
	}
	l.runs = append(l.runs, run)

	build := addToGroup(l.builds, run.Build, run)
	line := addToGroup(l.lines, lineKey{branch: run.Branch, variant: run.Variant, queued: run.Queued}, run)
	commit := &runGroup{} // With no commit, no run is known to be of the same code.
	if run.Commit != "" {
		commit = addToGroup(l.commits, commitKey{commit: run.Commit, variant: run.Variant}, run)
	}

	for _, failure := range run.Failures {
		l.incidents[failure.Test] = append(l.incidents[failure.Test], &Incident{
			FailedTest:     failure,
			Run:            run,
			signatureIDs:   l.idsOf(failure.Signatures),
			build:          build,
			commit:         commit,
			line:           line,
			positionInLine: len(line.runs) - 1,
		})
	}
}

func (l *Log) makeIndexes() {
	l.builds = map[string]*runGroup{}
	l.commits = map[commitKey]*runGroup{}
	l.lines = map[lineKey]*runGroup{}
	l.incidents = map[TestNumber][]*Incident{}
	l.signatureIDs = map[result.Signature]string{}
}

// addToGroup appends a run to the group of a key, which it makes if need be, and returns that group.
func addToGroup[Key comparable](groups map[Key]*runGroup, key Key, run *Run) *runGroup {
	group := groups[key]
	if group == nil {
		group = &runGroup{}
		groups[key] = group
	}
	group.runs = append(group.runs, run)
	return group
}

// idsOf returns the ID of each signature.
func (l *Log) idsOf(signatures []result.Signature) []string {
	ids := make([]string, len(signatures))
	for i, signature := range signatures {
		if l.signatureIDs[signature] == "" {
			l.signatureIDs[signature] = signature.ID()
		}
		ids[i] = l.signatureIDs[signature]
	}
	return ids
}

// Failed returns the tests that have an incident, in the order of their numbers.
func (l *Log) Failed() []TestNumber {
	return slices.Sorted(maps.Keys(l.incidents))
}

// Incidents returns a test's failures in the runs that started at a time or later, oldest first.
func (l *Log) Incidents(test TestNumber, from time.Time) []*Incident {
	all := l.incidents[test]
	first := sort.Search(len(all), func(i int) bool { return !all[i].Run.Started.Before(from) })
	return all[first:]
}

// RanSince reports whether a test was executed in a run that started at a time or later.
func (l *Log) RanSince(test TestNumber, from time.Time) bool {
	return slices.ContainsFunc(runsSince(l.runs, from), func(run *Run) bool { return run.Ran(test) })
}

// linesWithFailures returns each line on which a test has failed within the window, as its runs within the window.
// It leaves out merge queues, whose failures may be the fault of a change that never merges.
func (l *Log) linesWithFailures(test TestNumber, now time.Time) [][]*Run {
	from := now.Add(-Window)

	var seen []*runGroup
	var lines [][]*Run
	for _, incident := range l.Incidents(test, from) {
		if incident.Run.Queued || slices.Contains(seen, incident.line) {
			continue
		}
		seen = append(seen, incident.line)
		lines = append(lines, runsSince(incident.line.runs, from))
	}
	return lines
}

// runsSince returns the runs that started at a time or later. The runs must be in the order of their starts.
func runsSince(runs []*Run, from time.Time) []*Run {
	first := sort.Search(len(runs), func(i int) bool { return !runs[i].Started.Before(from) })
	return runs[first:]
}

// executions yields each of the runs that executed a test, and whether the test failed hard there.
func executions(test TestNumber, runs iter.Seq2[int, *Run]) iter.Seq2[*Run, bool] {
	return func(yield func(*Run, bool) bool) {
		for _, run := range runs {
			if !run.Ran(test) {
				continue
			}
			if !yield(run, run.failedHard.has(test)) {
				return
			}
		}
	}
}
