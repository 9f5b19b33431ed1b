package history

import (
	"context"
	"iter"
	"slices"
	"time"

	"sickbay/internal/core/blame"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// This file reads what the runs of a lineage did with single tests, for package blame. It decides nothing.

// A TestInPlace is a test in one project, and under one label of executions.
type TestInPlace struct{ ID, Project, Label string }

// Trail returns what the lineage's runs say of a test, as far back as its last pass. It says nothing of the test's flakes.
func (l *Lineage) Trail(ctx context.Context, test TestInPlace) (blame.Trail, error) {
	trail := blame.Trail{Base: l.base}
	for _, commit := range l.commits {
		stop, err := l.stopAt(ctx, commit.parts, test)
		if err != nil {
			return blame.Trail{}, err
		}
		stop.Commit = commit.hash
		stop.Distance = commit.distance
		stop.Whole = commit.whole
		trail.Stops = append(trail.Stops, stop)
		if stop.Passed {
			break
		}
	}

	for _, p := range l.later {
		latest, err := l.stopAt(ctx, []*store.Part{p}, test)
		if err != nil {
			return blame.Trail{}, err
		}
		if latest.Failures > 0 {
			break
		}
		if latest.Passed {
			trail.FixedAt = p.Head.Origin.Commit
			break
		}
	}
	return trail, nil
}

// stopAt returns what some parts of one commit did with a test.
func (l *Lineage) stopAt(ctx context.Context, parts []*store.Part, test TestInPlace) (blame.Stop, error) {
	var stop blame.Stop
	for _, p := range parts {
		for span, position := range positionsOfTest(p, test) {
			label, err := l.labelAt(ctx, p, position)
			if err != nil {
				return blame.Stop{}, err
			}
			if label == test.Label {
				noteResult(&stop, p, span, position)
			}
		}
	}
	slices.Sort(stop.Signatures)
	stop.Signatures = slices.Compact(stop.Signatures)
	return stop, nil
}

func noteResult(stop *blame.Stop, p *store.Part, span *store.Span, position int) {
	if span.Outcome != result.Failed {
		stop.Passed = true
		return
	}

	stop.Failures++
	if stop.FirstFailed.IsZero() || p.Time().Before(stop.FirstFailed) {
		stop.FirstFailed = p.Time()
	}
	// What a Go test logs beside a failed subtest is no failure of its own.
	if failure := p.FailureAt(position); !failure.BySubtests {
		stop.Signatures = append(stop.Signatures, blame.SignatureIDs(failure.Signatures)...)
	}
}

// showsCommit reports whether a span's results say how their tests do on the commit. Those that ran apart from their suite
// do not. A pass from a runner's cache does, since the cache goes by the code.
func showsCommit(span *store.Span) bool {
	return span.Outcome != result.Skipped && !span.Apart
}

// positionsOfTest yields the span and position of each result that a part has of a test, under any label and any of its names.
func positionsOfTest(p *store.Part, test TestInPlace) iter.Seq2[*store.Span, int] {
	return func(yield func(*store.Span, int) bool) {
		for _, number := range p.Catalog.NumbersOf(test.ID) {
			if p.Catalog.Cases[number].Project != test.Project {
				continue
			}
			for i := range p.Spans {
				span := &p.Spans[i]
				hasCase := span.From <= number && number < span.To
				if hasCase && showsCommit(span) && !yield(span, span.PositionOf(number)) {
					return
				}
			}
		}
	}
}

// labelAt returns the label of one of a part's results. Only the body has it, which is read once.
func (l *Lineage) labelAt(ctx context.Context, p *store.Part, position int) (string, error) {
	if !hasLabels(p) {
		return "", nil
	}
	const everyPosition = -1

	labels, isRead := l.labels[p]
	if !isRead {
		body, err := l.store.Body(ctx, p.Seq)
		if err != nil {
			return "", err
		}
		labels = map[int]string{}
		for _, execution := range body.Executions {
			if execution.Results == nil {
				labels[everyPosition] = execution.Label
			}
			for _, claimed := range execution.Results {
				labels[claimed] = execution.Label
			}
		}
		l.labels[p] = labels
	}

	if label, found := labels[position]; found {
		return label, nil
	}
	return labels[everyPosition], nil
}

// FailedNearBase returns the tests that failed at or near the base commit, each as its nearest failure has it.
func (l *Lineage) FailedNearBase(ctx context.Context) (map[TestInPlace]result.Case, error) {
	failed := map[TestInPlace]result.Case{}
	for _, commit := range slices.Backward(l.commits) {
		if commit.distance > blame.Near {
			continue
		}
		for _, p := range commit.parts {
			for position, test := range ownFailures(p) {
				label, err := l.labelAt(ctx, p, position)
				if err != nil {
					return nil, err
				}
				failed[TestInPlace{ID: test.ID, Project: test.Project, Label: label}] = test.Case
			}
		}
	}
	return failed, nil
}

// ownFailures yields the position and case of each of a part's results that failed, and not only through its subtests.
func ownFailures(p *store.Part) iter.Seq2[int, *store.Case] {
	return func(yield func(int, *store.Case) bool) {
		for i := range p.Spans {
			span := &p.Spans[i]
			if span.Outcome != result.Failed || !showsCommit(span) {
				continue
			}
			for number := span.From; number < span.To; number++ {
				position := span.PositionOf(number)
				if !p.FailureAt(position).BySubtests && !yield(position, &p.Catalog.Cases[number]) {
					return
				}
			}
		}
	}
}

// FailedSince reports whether a test has failed in a trusted run of a branch and variant since a time.
func (r Reader) FailedSince(ctx context.Context, suite, branch, variant string, since time.Time) (bool, error) {
	query := store.Query{Suite: suite, Branch: branch, Variant: &variant, Trusted: true, Since: since, Headless: true}
	for p, err := range r.store.Parts(ctx, query) {
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(p.Spans, func(span store.Span) bool { return span.Outcome == result.Failed }) {
			return true, nil
		}
	}
	return false, nil
}
