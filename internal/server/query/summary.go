package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/stats"
)

// These bound a summary.
const (
	mostSummedResults = 1000
	mostFailureGroups = 20
	mostExamples      = 3
)

// A ResultSummary sums up one test's latest results in a window.
type ResultSummary struct {
	// Results is how many were read, and More says that the window has older ones.
	Results int
	More    bool

	Outcomes []Outcomes
	// Durations are oldest first. There are none if no pass took any time.
	Durations []DayOfPasses
	// Failures has the commonest signatures, commonest first.
	Failures []FailureGroup
}

// Outcomes are a test's results in one variant and project.
type Outcomes struct {
	Variant string
	Project string
	// Results are newest first.
	Results []api.Sample
	// The counts leave out what a runner replayed from its cache.
	Passed, Failed, Flaky int
}

// A DayOfPasses says how long a test took to pass on one day, by UTC.
type DayOfPasses struct {
	Date          time.Time
	MedianMicros  float64
	SlowestMicros float64
}

// A FailureGroup is the failed attempts that share a signature.
type FailureGroup struct {
	Signature result.Signature
	Count     int
	// Examples are the latest few, each from another part.
	Examples []FailedAttempt
}

// A FailedAttempt is one attempt of a result.
type FailedAttempt struct {
	api.Sample
	Attempt partfile.Attempt
}

// ResultSummary sums up the latest results that the test with an ID has in a window.
func (s Service) ResultSummary(ctx context.Context, in api.InTest, window api.Window) (ResultSummary, error) {
	page, err := s.Results(ctx, api.ListResultsIn{
		InSuite: in.InSuite,
		Test:    in.Test,
		Window:  window,
		Paging:  api.Paging{Limit: mostSummedResults},
	})
	if err != nil {
		return ResultSummary{}, err
	}
	return ResultSummary{
		Results:   len(page.Items),
		More:      page.Next != "",
		Outcomes:  groupOutcomes(page.Items),
		Durations: durationsByDay(page.Items),
		Failures:  groupFailures(page.Items),
	}, nil
}

// groupOutcomes returns a group for each variant and project, in the order of their names.
func groupOutcomes(results []api.Sample) []Outcomes {
	var groups []Outcomes
	for _, r := range results {
		i := slices.IndexFunc(groups, func(g Outcomes) bool { return g.Variant == r.Variant && g.Project == r.Project })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Outcomes{Variant: r.Variant, Project: r.Project})
		}
		groups[i].add(r)
	}

	slices.SortFunc(groups, func(a, b Outcomes) int {
		return cmp.Or(strings.Compare(a.Variant, b.Variant), strings.Compare(a.Project, b.Project))
	})
	return groups
}

func (o *Outcomes) add(r api.Sample) {
	o.Results = append(o.Results, r)
	if r.Cached {
		return
	}

	switch r.Outcome {
	case result.Passed:
		o.Passed++
	case result.Failed:
		o.Failed++
	case result.Flaky:
		o.Flaky++
	case result.Skipped: // it is listed, and has no count
	}
}

// durationsByDay takes results newest first. It reads only passes, since a failure's duration is mostly a timeout's.
func durationsByDay(results []api.Sample) []DayOfPasses {
	var dates []time.Time
	microsByDate := map[time.Time][]float64{}
	tookTime := false
	for _, r := range slices.Backward(results) {
		if r.Outcome != result.Passed || r.Cached {
			continue
		}
		date := r.Time.UTC().Truncate(24 * time.Hour)
		if microsByDate[date] == nil {
			dates = append(dates, date)
		}
		microsByDate[date] = append(microsByDate[date], float64(r.Micros))
		tookTime = tookTime || r.Micros > 0
	}
	if !tookTime {
		return nil
	}

	var days []DayOfPasses
	for _, date := range dates {
		micros := microsByDate[date]
		days = append(days, DayOfPasses{Date: date, MedianMicros: stats.Median(micros), SlowestMicros: slices.Max(micros)})
	}
	return days
}

// groupFailures takes results newest first, so of two groups that are as common, the one that was seen last comes first.
func groupFailures(results []api.Sample) []FailureGroup {
	var groups []FailureGroup
	positions := map[result.Signature]int{}
	for _, r := range results {
		for _, attempt := range r.Attempts {
			if attempt.Outcome != result.Failed {
				continue
			}
			signature := signatureOfAttempt(attempt)
			if _, known := positions[signature]; !known {
				positions[signature] = len(groups)
				groups = append(groups, FailureGroup{Signature: signature})
			}
			groups[positions[signature]].add(FailedAttempt{Sample: r, Attempt: attempt})
		}
	}

	slices.SortStableFunc(groups, func(a, b FailureGroup) int { return cmp.Compare(b.Count, a.Count) })
	return groups[:min(len(groups), mostFailureGroups)]
}

// signatureOfAttempt returns the signature of an attempt's first failure, which is empty if the attempt left no message.
func signatureOfAttempt(attempt partfile.Attempt) result.Signature {
	alone := result.Result{Attempts: []result.Attempt{{Failures: attempt.Failures}}}
	return alone.Signatures()[0]
}

func (g *FailureGroup) add(failed FailedAttempt) {
	g.Count++
	hasItsPart := slices.ContainsFunc(g.Examples, func(example FailedAttempt) bool { return example.Part == failed.Part })
	if len(g.Examples) < mostExamples && !hasItsPart {
		g.Examples = append(g.Examples, failed)
	}
}
