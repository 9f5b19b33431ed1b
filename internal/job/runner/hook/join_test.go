package hook

import (
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"

	"pgregory.net/rapid"
)

// startOf returns a start of one test. It reads "OUTCOME" or "OUTCOME:LABEL", where "muted" is a failure that
// sickbay kept from the runner's exit code, and "cached" is a pass that the runner replayed.
func startOf(text string) *start {
	word, label, _ := strings.Cut(text, ":")
	outcome := map[string]result.Outcome{"passed": result.Passed, "cached": result.Passed, "skipped": result.Skipped}[word]
	r := &result.Result{
		Test:     result.Test{Scope: "cart", Path: []string{"adds"}},
		Label:    label,
		Outcome:  outcome,
		Attempts: []result.Attempt{{Outcome: outcome}},
		Cached:   word == "cached",
	}
	s := &start{runner: "pytest", label: label, kept: map[*result.Result]bool{}}
	s.Results = []*result.Result{r}
	s.Orderings = []result.Ordering{{Order: map[string][]*result.Result{"": {r}}}}
	if word == "muted" {
		s.kept[r] = true
	}
	return s
}

func joinAll(texts []string) result.Part {
	var starts []*start
	for _, text := range texts {
		starts = append(starts, startOf(text))
	}
	return join(starts).Part
}

func TestOnlyAPassThatAnswersAFailureMakesAFlake(t *testing.T) {
	for starts, want := range map[string]string{
		"failed passed":              "flaky",
		"failed failed passed":       "flaky",
		"failed passed skipped":      "flaky",
		"passed failed":              "failed",
		"failed passed failed":       "failed",
		"failed skipped":             "failed",
		"failed cached":              "failed",
		"muted passed":               "failed",
		"failed muted passed":        "failed",
		"failed:a passed:b":          "failed passed",
		"failed:a passed:b passed:a": "flaky passed",
	} {
		var got []string
		for _, r := range joinAll(strings.Fields(starts)).Results {
			word, _ := r.Outcome.MarshalText()
			got = append(got, string(word))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", starts, got, want)
		}
	}
}

func TestJoiningLosesNoAttemptAndNoFailure(t *testing.T) {
	outcomes := rapid.SampledFrom([]string{"passed", "failed", "muted", "skipped", "cached"})
	labels := rapid.SampledFrom([]string{"", "a", "b"})
	starts := rapid.Custom(func(t *rapid.T) string { return outcomes.Draw(t, "outcome") + ":" + labels.Draw(t, "label") })
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(starts, 1, 8).Draw(t, "starts")
		part := joinAll(texts)

		attempts := 0
		for _, r := range part.Results {
			attempts += len(r.Attempts)
		}
		if attempts != len(texts) {
			t.Fatalf("%d attempts are left of %d", attempts, len(texts))
		}
		for i, text := range texts {
			word, label, _ := strings.Cut(text, ":")
			joined := part.Executions[i].Results[0]
			if !slices.Contains(part.Results, joined) || joined.Label != label || part.Orderings[i].Order[""][0] != joined {
				t.Fatalf("execution %d does not name its own result", i)
			}
			answered := slices.Contains(texts[i:], "passed:"+label)
			if mustFail := word == "muted" || word == "failed" && !answered; mustFail && !joined.Fails() {
				t.Fatalf("the failure of execution %d is lost", i)
			}
		}
	})
}
