package history

import (
	"context"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// A Timeline is some of a suite's history, in the terms of package health.
type Timeline struct {
	TestSet
	Catalog store.Catalog
	// Runs are the trusted ones, oldest first.
	Runs []*health.Run
	// Losses has the failures of all runs since a time, by test.
	Losses      map[health.TestNumber][]Loss
	lossesSince time.Time
}

// A Loss is what one failure cost.
type Loss struct {
	Signature result.Signature
	// Blocked is the CI run, if the failure blocked it.
	Blocked string
	Micros  int64
}

// A Selection says what a timeline is of.
type Selection struct {
	store.Query
	// Failed picks the tests that failed an attempt, and IDs picks tests whatever they did.
	Failed    bool
	IDs       []string
	ExceptRun string
	// LossesSince, if set, asks for what the failures from then on cost.
	LossesSince time.Time
}

// Timeline reads the parts that a selection picks, and replays them for the tests that it picks.
func (r Reader) Timeline(ctx context.Context, suite model.Suite, which Selection) (*Timeline, error) {
	which.Suite = suite.ID
	which.WithFailures = true
	var parts []*store.Part
	picked := map[int]bool{}
	for p, err := range r.store.Parts(ctx, which.Query) {
		if err != nil {
			return nil, err
		}
		if p.Head.Origin.Run == which.ExceptRun {
			continue
		}
		parts = append(parts, p)
		if which.Failed {
			pickFailed(p, picked)
		}
	}

	catalog, err := r.store.Catalog(ctx, suite.ID)
	if err != nil {
		return nil, err
	}
	for _, id := range which.IDs {
		for _, n := range catalog.NumbersOf(id) {
			picked[catalog.Cases[n].FirstInProject] = true
		}
	}

	t := &Timeline{
		TestSet:     NewTestSet(catalog, picked),
		Catalog:     catalog,
		Losses:      map[health.TestNumber][]Loss{},
		lossesSince: which.LossesSince,
	}
	cutShort := attemptsCutShort(parts)
	for _, attempt := range attempts(parts) {
		t.add(attempt, suite.Trunk(), cutShort)
	}
	return t, nil
}

// pickFailed marks, by FirstInProject, the tests that failed an attempt in a part.
func pickFailed(p *store.Part, picked map[int]bool) {
	for i := range p.Spans {
		span := &p.Spans[i]
		if !span.FailedAnAttempt() {
			continue
		}
		for n := span.From; n < span.To; n++ {
			picked[p.Catalog.Cases[n].FirstInProject] = true
		}
	}
}

// Log returns a log of those of the timeline's runs that a filter lets through.
func (t *Timeline) Log(reads func(*health.Run) bool) *health.Log {
	log := &health.Log{}
	for _, run := range t.Runs {
		if reads(run) {
			log.Add(run)
		}
	}
	return log
}

// InProject names one of the timeline's tests.
func (t *Timeline) InProject(test health.TestNumber, notes model.Annotations) model.InProject {
	first := t.Tests[test]
	return model.InProject{Described: notes.Describe(first.Named()), Project: first.Project}
}
