package query

import (
	"slices"
	"strconv"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/timetext"
	"sickbay/internal/server/query/filter"
	"sickbay/internal/server/store"
)

// What can be known of a result, from the cheapest to read to the dearest.
const (
	ofTest filter.Facts = 1 << iota
	ofRun
	ofState
	ofDuration
	ofDetail
)

// A subject is a result, as far as it has been read.
type subject struct {
	part   *store.Part
	test   *store.Case
	state  *store.ResultState
	cell   store.Cell
	micros int64
	detail *partfile.Detail
}

func (s *subject) messages() (all []string) {
	if s.detail != nil {
		for _, a := range s.detail.Attempts {
			for _, f := range a.Failures {
				all = append(all, f.Text())
			}
		}
	}
	return all
}

// fields returns what a filter can name. docs/reference/history.md lists them.
func fields(notes model.Annotations, now time.Time) []filter.Field[*subject] {
	type field = filter.Field[*subject]
	text := func(name string, needs filter.Facts, get func(*subject) string) field {
		return field{Name: name, Needs: needs, Text: get}
	}
	list := func(name string, needs filter.Facts, get func(*subject) []string) field {
		return field{Name: name, Needs: needs, List: get}
	}
	flag := func(name string, needs filter.Facts, get func(*subject) bool) field {
		words := map[string]string{"true": "true", "false": "false"}
		return field{Name: name, Needs: needs, Words: words, Text: func(s *subject) string { return strconv.FormatBool(get(s)) }}
	}
	return []field{
		{
			Name: "testRun.outcome", Needs: ofState, Text: func(s *subject) string { return s.state.Outcome.String() },
			Words: map[string]string{
				"pass": "passed", "passed": "passed", "fail": "failed", "failed": "failed",
				"flake": "flaky", "flaky": "flaky", "skip": "skipped", "skipped": "skipped",
			},
		},
		{
			Name: "testRun.duration", Needs: ofDuration, Number: func(s *subject) int64 { return s.micros },
			Parse: func(text string) (int64, error) { d, err := timetext.Duration(text); return d.Microseconds(), err },
		},
		{
			Name: "testRun.time", Needs: ofRun, Number: func(s *subject) int64 { return s.part.Started },
			Parse: func(text string) (int64, error) { t, err := timetext.Ago(text, now); return t.UnixMicro(), err },
		},
		text("testRun.project", ofTest, func(s *subject) string { return s.test.Project }),
		text("testRun.rule", ofState, func(s *subject) string { return s.state.Rule }),
		flag("testRun.quarantined", ofState, func(s *subject) bool { return s.state.Rule != "" }),
		list("testRun.message", ofDetail, (*subject).messages),

		text("test.id", ofTest, func(s *subject) string { return s.test.ID }),
		text("test.name", ofTest, func(s *subject) string { return s.test.Test().Name() }),
		text("test.scope", ofTest, func(s *subject) string { return s.test.Scope }),
		text("test.file", ofTest, func(s *subject) string { return s.test.File }),
		list("test.tag", ofTest, func(s *subject) []string { return slices.Collect(rule.Tags(s.test.With(result.Passed))) }),
		list("test.label", ofTest, func(s *subject) []string { return notes.Labels[s.test.ID] }),
		list("test.owner", ofTest, func(s *subject) []string { return notes.Owners[s.test.Scope] }),

		text("run.key", ofRun, func(s *subject) string { return s.part.Head.Origin.Run }),
		text("run.branch", ofRun, func(s *subject) string { return s.part.Head.Origin.Branch }),
		text("run.commit", ofRun, func(s *subject) string { return s.part.Head.Origin.Commit }),
		text("run.variant", ofRun, func(s *subject) string { return s.part.Variant }),
		text("run.pullRequest", ofRun, func(s *subject) string { return s.part.Head.Origin.PullRequest }),
		flag("run.trusted", ofRun, func(s *subject) bool { return s.part.Head.Trusted }),
	}
}
