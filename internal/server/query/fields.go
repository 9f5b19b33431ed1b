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
	ofTest filter.FactSet = 1 << iota
	ofRun
	ofState
	ofDuration
	ofDetail

	allFacts = ^filter.FactSet(0)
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

// messages returns the text of each failure of the result.
func (s *subject) messages() (all []string) {
	if s.detail == nil {
		return nil
	}
	for _, attempt := range s.detail.Attempts {
		for _, failure := range attempt.Failures {
			all = append(all, failure.Text())
		}
	}
	return all
}

type field = filter.Field[*subject]

// fields returns what a filter can name. docs/reference/history.md lists them.
func fields(annotations model.Annotations, renames model.Renames, now time.Time) []field {
	return slices.Concat(resultFields(now), testFields(annotations, renames), runFields())
}

func resultFields(now time.Time) []field {
	outcome := textField("testRun.outcome", ofState, func(s *subject) string { return s.state.Outcome.String() })
	outcome.Words = map[string]string{
		"pass": "passed", "passed": "passed",
		"fail": "failed", "failed": "failed",
		"flake": "flaky", "flaky": "flaky",
		"skip": "skipped", "skipped": "skipped",
	}
	duration := field{
		Name:   "testRun.duration",
		Needs:  ofDuration,
		Number: func(s *subject) int64 { return s.micros },
		Parse: func(text string) (int64, error) {
			length, err := timetext.Duration(text)
			return length.Microseconds(), err
		},
	}
	started := field{
		Name:   "testRun.time",
		Needs:  ofRun,
		Number: func(s *subject) int64 { return s.part.Started },
		Parse: func(text string) (int64, error) {
			at, err := timetext.Ago(text, now)
			return at.UnixMicro(), err
		},
	}
	return []field{
		outcome,
		duration,
		started,
		textField("testRun.project", ofTest, func(s *subject) string { return s.test.Project }),
		textField("testRun.rule", ofState, func(s *subject) string { return s.state.Rule }),
		flagField("testRun.quarantined", ofState, func(s *subject) bool { return s.state.Rule != "" }),
		listField("testRun.message", ofDetail, (*subject).messages),
	}
}

// testFields know a renamed test by its present name, and by any of its IDs.
func testFields(annotations model.Annotations, renames model.Renames) []field {
	id := textField("test.id", ofTest, func(s *subject) string { return s.test.ID })
	id.Canonical = renames.PresentID
	tags := func(s *subject) []string { return slices.Collect(rule.Tags(s.test.With(result.Passed))) }
	return []field{
		id,
		textField("test.name", ofTest, func(s *subject) string { return s.test.Named().Name }),
		textField("test.scope", ofTest, func(s *subject) string { return s.test.PresentScope() }),
		textField("test.file", ofTest, func(s *subject) string { return s.test.File }),
		listField("test.tag", ofTest, tags),
		listField("test.label", ofTest, func(s *subject) []string { return annotations.Labels[s.test.ID] }),
		listField("test.owner", ofTest, func(s *subject) []string { return annotations.Owners[s.test.PresentScope()] }),
	}
}

func runFields() []field {
	return []field{
		textField("run.key", ofRun, func(s *subject) string { return s.part.Head.Origin.Run }),
		textField("run.branch", ofRun, func(s *subject) string { return s.part.Head.Origin.Branch }),
		textField("run.commit", ofRun, func(s *subject) string { return s.part.Head.Origin.Commit }),
		textField("run.variant", ofRun, func(s *subject) string { return s.part.Variant }),
		textField("run.pullRequest", ofRun, func(s *subject) string { return s.part.Head.Origin.PullRequest }),
		flagField("run.trusted", ofRun, func(s *subject) bool { return s.part.Head.Trusted }),
	}
}

func textField(name string, needs filter.FactSet, get func(*subject) string) field {
	return field{Name: name, Needs: needs, Text: get}
}

func listField(name string, needs filter.FactSet, get func(*subject) []string) field {
	return field{Name: name, Needs: needs, List: get}
}

func flagField(name string, needs filter.FactSet, get func(*subject) bool) field {
	flag := textField(name, needs, func(s *subject) string { return strconv.FormatBool(get(s)) })
	flag.Words = map[string]string{"true": "true", "false": "false"}
	return flag
}
