package query

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Failing returns the tests that failed an attempt in a window.
func (s Service) Failing(ctx context.Context, in api.ListFailingIn) (page api.Page[api.Failing], _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a branch", in.Branch), refusal.CheckName("a variant", in.Variant)); err != nil {
		return page, err
	}
	q := store.Query{Suite: in.Suite, Branch: in.Branch, Since: in.Since, Until: in.Until, Headless: true}
	if in.Since.IsZero() {
		q.Since = cmp.Or(in.Until, s.now()).AddDate(0, 0, -7)
	}
	if in.Variant != "" {
		q.Variant = &in.Variant
	}
	t := tally{variants: map[string]*latest{}}
	for p, err := range s.store.Parts(ctx, q) {
		if err != nil {
			return page, err
		}
		t.add(p)
	}
	if err := t.keepUnansweredOpen(ctx, s.history.AttemptIndex(q)); err != nil {
		return page, err
	}
	notes, err := s.Annotations(ctx, in.Suite)
	if err != nil {
		return page, err
	}
	tests := slices.DeleteFunc(t.failing(notes), func(f api.Failing) bool {
		return in.Status != "" && f.Status != in.Status || in.Owner != "" && !slices.Contains(f.Owners, in.Owner) || in.Label != "" && !slices.Contains(f.Labels, in.Label)
	})
	slices.SortFunc(tests, func(a, b api.Failing) int {
		if order := cmp.Or(cmp.Compare(b.FailureRate, a.FailureRate), b.Failed-a.Failed, b.Flaky-a.Flaky); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Scope, b.Scope), strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	return api.PageOf(tests, in.Paging)
}

// A tally adds up parts, newest first. A span of passes costs the same however long it is.
type tally struct {
	cases []store.Case
	// steps holds, by case, how many more passes it has than the case before it.
	steps []int32
	// failures are by each test's first case.
	failures []failures
	variants map[string]*latest
	// parts are those that have been added. The last is being read.
	parts []*store.Part
	// followed are the failures whose tests have their latest results in the same run.
	followed []followedFailure
}

// A followedFailure is that of a test, by its first case, in a part. A later part of its run has the test too.
type followedFailure struct {
	test        int
	part, later *store.Part
}

type failures struct {
	failed, flaky int
	last          store.Mark
	ongoing       bool
}

// latest marks the cases whose latest result in a variant has been met.
type latest struct {
	cases []byte
	// twins holds, for each test in a project, the place from 1 of the part that has its latest result, or 0.
	twins []int32
}

func grown[T any](s []T, n int) []T { return append(s, make([]T, max(0, n-len(s)))...) }

func (t *tally) add(p *store.Part) {
	if len(p.Catalog.Cases) > len(t.cases) {
		t.cases = p.Catalog.Cases
		t.steps, t.failures = grown(t.steps, len(t.cases)+1), grown(t.failures, len(t.cases))
	}
	if t.variants[p.Variant] == nil {
		t.variants[p.Variant] = &latest{}
	}
	t.parts = append(t.parts, p)
	met := t.variants[p.Variant]
	met.cases, met.twins = grown(met.cases, len(t.cases)), grown(met.twins, len(t.cases))
	for i := range p.Spans {
		s := &p.Spans[i]
		if !s.Ran() {
			continue
		}
		t.count(s, p.Mark)
		if s.Outcome == result.Failed {
			t.findFollowed(s, p, met)
		}
		if s.Outcome == result.Failed || !s.Apart { // a test may pass only because it ran apart
			t.meet(s, met)
		}
	}
}

func (t *tally) count(s *store.Span, when store.Mark) {
	if s.Outcome == result.Passed {
		t.steps[s.From]++
		t.steps[s.To]--
		return
	}
	for n := s.From; n < s.To; n++ {
		f := &t.failures[t.cases[n].FirstOfTest]
		if f.failed+f.flaky == 0 {
			f.last = when
		}
		if s.Outcome == result.Failed {
			f.failed++
		} else {
			f.flaky++
		}
	}
}

// meet finds the tests whose latest result, in some variant and project, is a failure.
func (t *tally) meet(s *store.Span, met *latest) {
	for n := s.From; ; n++ {
		skip := bytes.IndexByte(met.cases[n:s.To], 0)
		if skip < 0 {
			return
		}
		n += skip
		c := &t.cases[n]
		met.cases[n] = 1
		if met.twins[c.FirstInProject] != 0 {
			continue
		}
		met.twins[c.FirstInProject] = int32(len(t.parts))
		if s.Outcome == result.Failed {
			t.failures[c.FirstOfTest].ongoing = true
		}
	}
}

// findFollowed notes those of a span's failures whose tests have their latest results in the same run.
func (t *tally) findFollowed(s *store.Span, p *store.Part, met *latest) {
	for n := s.From; n < s.To; n++ {
		c := &t.cases[n]
		if place := met.twins[c.FirstInProject]; place != 0 && t.parts[place-1].Run == p.Run {
			t.followed = append(t.followed, followedFailure{test: c.FirstOfTest, part: p, later: t.parts[place-1]})
		}
	}
}

// keepUnansweredOpen marks a failure as ongoing if what followed it was another leg, and not a re-run.
func (t *tally) keepUnansweredOpen(ctx context.Context, index history.AttemptIndex) error {
	for _, f := range t.followed {
		later, err := index.NumberOf(ctx, f.later)
		if err != nil {
			return err
		}
		own, err := index.NumberOf(ctx, f.part)
		if err != nil {
			return err
		}
		if own >= later {
			t.failures[f.test].ongoing = true
		}
	}
	return nil
}

func (t *tally) failing(notes model.Annotations) (tests []api.Failing) {
	passed, running := make([]int, len(t.cases)), 0
	for n := range t.cases {
		running += int(t.steps[n])
		passed[t.cases[n].FirstOfTest] += running
	}
	for n, f := range t.failures {
		if f.failed+f.flaky == 0 {
			continue
		}
		test := api.Failing{
			Described: api.DescribedOf(notes.Describe(t.cases[n].Named())), Executions: passed[n] + f.failed + f.flaky,
			Passed: passed[n], Failed: f.failed, Flaky: f.flaky, Status: api.Resolved, LastFailed: f.last.Time(),
		}
		test.FailureRate = float64(f.failed) / float64(test.Executions)
		if f.ongoing {
			test.Status = api.Ongoing
		}
		tests = append(tests, test)
	}
	return tests
}
