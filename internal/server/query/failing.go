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
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// defaultFailingDays is the length of a window that is given no start.
const defaultFailingDays = 7

// Failing returns the tests that failed an attempt in a window, highest failure rate first.
func (s Service) Failing(ctx context.Context, in api.ListFailingIn) (api.Page[api.Failing], error) {
	var none api.Page[api.Failing]
	annotations, err := s.Annotations(ctx, in.Suite) // This checks the caller's rights.
	if err != nil {
		return none, err
	}
	if err := refusal.CheckName("a branch", in.Branch); err != nil {
		return none, err
	}
	if err := refusal.CheckName("a variant", in.Variant); err != nil {
		return none, err
	}

	parts := store.Query{Suite: in.Suite, Branch: in.Branch, Since: in.Since, Until: in.Until, Headless: true}
	if in.Since.IsZero() {
		parts.Since = cmp.Or(in.Until, s.now()).AddDate(0, 0, -defaultFailingDays)
	}
	if in.Variant != "" {
		parts.Variant = &in.Variant
	}
	tally := outcomeTally{variants: map[string]*latestResults{}}
	for p, err := range s.store.Parts(ctx, parts) {
		if err != nil {
			return none, err
		}
		tally.add(p)
	}
	if err := tally.keepUnansweredOpen(ctx, s.history.AttemptIndex(parts)); err != nil {
		return none, err
	}

	tests := slices.DeleteFunc(tally.failing(annotations), func(test api.Failing) bool {
		hasOtherStatus := in.Status != "" && test.Status != in.Status
		lacksOwner := in.Owner != "" && !slices.Contains(test.Owners, in.Owner)
		lacksLabel := in.Label != "" && !slices.Contains(test.Labels, in.Label)
		return hasOtherStatus || lacksOwner || lacksLabel
	})
	slices.SortFunc(tests, worstFailingFirst)
	return api.PageOf(tests, in.Paging)
}

func worstFailingFirst(a, b api.Failing) int {
	if order := cmp.Or(cmp.Compare(b.FailureRate, a.FailureRate), b.Failed-a.Failed, b.Flaky-a.Flaky); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Scope, b.Scope), strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
}

// An outcomeTally adds up parts, newest first. A span of passes costs the same however long it is.
type outcomeTally struct {
	cases []store.Case
	// passSteps holds, by case, how many more passes it has than the case before it.
	passSteps []int32
	// failures are by FirstOfTest.
	failures []failureCount
	variants map[string]*latestResults
	// parts are those that have been added. The last is being read.
	parts []*store.Part
	// followed are the failures whose tests have their latest results in the same run.
	followed []followedFailure
}

// A followedFailure is a test's failure in one part, where a later part of the same run has the test too.
type followedFailure struct {
	firstOfTest int
	part, later *store.Part
}

type failureCount struct {
	failed, flaky int
	last          store.Mark
	// ongoing means that the test's latest result, in some variant and project, is a failure.
	ongoing bool
}

// latestResults says which tests have had their latest result in one variant.
type latestResults struct {
	// seen is 1 for each case that has had a result. As bytes, a long span of such cases is skipped at once.
	seen []byte
	// partOf holds, by FirstInProject, the place from 1 of the part that has the test's latest result, or 0.
	partOf []int32
}

// grown returns a slice that is at least so long.
func grown[T any](s []T, length int) []T { return append(s, make([]T, max(0, length-len(s)))...) }

func (t *outcomeTally) add(p *store.Part) {
	if len(p.Catalog.Cases) > len(t.cases) {
		t.cases = p.Catalog.Cases
		t.passSteps = grown(t.passSteps, len(t.cases)+1)
		t.failures = grown(t.failures, len(t.cases))
	}
	t.parts = append(t.parts, p)

	latest := t.variants[p.Variant]
	if latest == nil {
		latest = &latestResults{}
		t.variants[p.Variant] = latest
	}
	latest.seen = grown(latest.seen, len(t.cases))
	latest.partOf = grown(latest.partOf, len(t.cases))

	for i := range p.Spans {
		span := &p.Spans[i]
		if !span.Ran() {
			continue
		}
		t.count(span, p.Mark)
		if span.Outcome == result.Failed {
			t.findFollowed(span, p, latest)
		}
		if span.Outcome == result.Failed || !span.Apart { // A test may pass only because it ran apart.
			t.noteLatest(span, latest)
		}
	}
}

func (t *outcomeTally) count(span *store.Span, when store.Mark) {
	if span.Outcome == result.Passed {
		t.passSteps[span.From]++
		t.passSteps[span.To]--
		return
	}

	for n := span.From; n < span.To; n++ {
		failures := &t.failures[t.cases[n].FirstOfTest]
		if failures.failed+failures.flaky == 0 {
			failures.last = when
		}
		if span.Outcome == result.Failed {
			failures.failed++
		} else {
			failures.flaky++
		}
	}
}

// noteLatest finds those of a span's results that are their test's latest in the variant. If they failed, that is ongoing.
func (t *outcomeTally) noteLatest(span *store.Span, latest *latestResults) {
	for n := span.From; ; n++ {
		toUnseen := bytes.IndexByte(latest.seen[n:span.To], 0)
		if toUnseen < 0 {
			return
		}
		n += toUnseen
		latest.seen[n] = 1

		c := &t.cases[n]
		if latest.partOf[c.FirstInProject] != 0 {
			continue
		}
		latest.partOf[c.FirstInProject] = int32(len(t.parts))
		if span.Outcome == result.Failed {
			t.failures[c.FirstOfTest].ongoing = true
		}
	}
}

// findFollowed notes those of a span's failures whose tests have their latest results in the same run.
func (t *outcomeTally) findFollowed(span *store.Span, p *store.Part, latest *latestResults) {
	for n := span.From; n < span.To; n++ {
		c := &t.cases[n]
		place := latest.partOf[c.FirstInProject]
		if place != 0 && t.parts[place-1].Run == p.Run {
			t.followed = append(t.followed, followedFailure{firstOfTest: c.FirstOfTest, part: p, later: t.parts[place-1]})
		}
	}
}

// keepUnansweredOpen marks a failure as ongoing if what followed it was another leg, and not a re-run.
func (t *outcomeTally) keepUnansweredOpen(ctx context.Context, index history.AttemptIndex) error {
	for _, failure := range t.followed {
		laterAttempt, err := index.NumberOf(ctx, failure.later)
		if err != nil {
			return err
		}
		ownAttempt, err := index.NumberOf(ctx, failure.part)
		if err != nil {
			return err
		}
		if ownAttempt >= laterAttempt {
			t.failures[failure.firstOfTest].ongoing = true
		}
	}
	return nil
}

// failing returns the totals of each test that failed an attempt.
func (t *outcomeTally) failing(annotations model.Annotations) (tests []api.Failing) {
	passes := make([]int, len(t.cases))
	passesOfCase := 0
	for n := range t.cases {
		passesOfCase += int(t.passSteps[n])
		passes[t.cases[n].FirstOfTest] += passesOfCase
	}

	for n, failures := range t.failures {
		if failures.failed+failures.flaky == 0 {
			continue
		}
		executions := passes[n] + failures.failed + failures.flaky
		test := api.Failing{
			Described:   api.DescribedOf(annotations.Describe(t.cases[n].Named())),
			Executions:  executions,
			Passed:      passes[n],
			Failed:      failures.failed,
			Flaky:       failures.flaky,
			FailureRate: float64(failures.failed) / float64(executions),
			Status:      api.Resolved,
			LastFailed:  failures.last.Time(),
		}
		if failures.ongoing {
			test.Status = api.Ongoing
		}
		tests = append(tests, test)
	}
	return tests
}
