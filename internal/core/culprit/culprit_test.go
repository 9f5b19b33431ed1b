package culprit_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"sickbay/internal/core/culprit"

	"pgregory.net/rapid"
)

// drawHistory returns a history with merges, and with branches that started before it did.
func drawHistory(t *rapid.T) []culprit.Revision {
	history := make([]culprit.Revision, rapid.IntRange(2, 30).Draw(t, "length"))
	hasChild := make([]bool, len(history))
	last := len(history) - 1
	for i := 1; i < last; i++ {
		history[i].Parents = rapid.SliceOfN(rapid.IntRange(max(i-4, 0), i-1), 0, 2).Draw(t, "parents")
		for _, parent := range history[i].Parents {
			hasChild[parent] = true
		}
	}
	for i := range last {
		if !hasChild[i] {
			history[last].Parents = append(history[last].Parents, i)
		}
	}
	return history
}

func descends(history []culprit.Revision, from int) []bool {
	has := make([]bool, len(history))
	for i, revision := range history {
		has[i] = i == from || slices.ContainsFunc(revision.Parents, func(parent int) bool { return has[parent] })
	}
	return has
}

func straight(length int) []culprit.Revision {
	history := make([]culprit.Revision, length)
	for i := 1; i < length; i++ {
		history[i].Parents = []int{i - 1}
	}
	return history
}

// The flake here is as unkind as its rate allows: it fails only once it has had all the runs that would rule it out.
func TestTheCulpritIsAlwaysAmongTheSuspects(t *testing.T) {
	errStopped := errors.New("stopped")
	rapid.Check(t, func(t *rapid.T) {
		history := drawHistory(t)
		last := len(history) - 1
		truth := rapid.IntRange(0, last).Draw(t, "culprit")
		broken := rapid.SliceOfN(rapid.IntRange(0, last-1), 0, 3).Draw(t, "broken")
		probesLeft := rapid.SampledFrom([]int{1, 3, 1000}).Draw(t, "probes")
		rate := rapid.Float64Range(0.001, 1).Draw(t, "rate")
		luck := rapid.IntRange(0, culprit.RunsToClear(rate)-1).Draw(t, "lucky runs")
		hasFlake := descends(history, truth)

		probe := func(_ context.Context, i, runs int) (culprit.Behaviour, error) {
			probesLeft--
			switch {
			case probesLeft < 0:
				return 0, errStopped
			case slices.Contains(broken, i):
				return culprit.Unusable, nil
			case !hasFlake[i]:
				return culprit.Passes, nil
			case runs > luck:
				return culprit.Fails, nil
			}
			luck -= runs
			return culprit.Passes, nil
		}

		answer, err := culprit.Search(t.Context(), history, rate, probe)
		if !slices.Contains(answer.Suspects, truth) {
			t.Fatalf("the suspects are %v", answer.Suspects)
		}
		if err == nil && len(answer.Suspects) != len(answer.Unusable)+1 {
			t.Fatalf("it ended with more to try: %+v", answer)
		}
	})
}

func TestARareFlakeIsTracedInFewProbes(t *testing.T) {
	const searches, length, rate = 200, 128, 0.05
	chance := rand.New(rand.NewPCG(1, 2))
	wrong, probes := 0, 0
	for range searches {
		truth := chance.IntN(length)
		probe := func(_ context.Context, i, runs int) (culprit.Behaviour, error) {
			probes++
			for range runs {
				if i >= truth && chance.Float64() < rate {
					return culprit.Fails, nil
				}
			}
			return culprit.Passes, nil
		}
		answer, _ := culprit.Search(t.Context(), straight(length), rate, probe)
		if answer.Suspects != nil && !slices.Equal(answer.Suspects, []int{truth}) {
			wrong++
		}
	}
	if wrong > searches/50 || probes > 14*searches {
		t.Errorf("%d wrong answers, in %d probes", wrong, probes)
	}
}

func TestNothingIsBlamedForAFailureThatDoesNotRecur(t *testing.T) {
	passes := func(context.Context, int, int) (culprit.Behaviour, error) { return culprit.Passes, nil }
	if answer, err := culprit.Search(t.Context(), straight(5), 0.5, passes); answer.Suspects != nil || err != nil {
		t.Errorf("got %v, %v", answer, err)
	}
}
