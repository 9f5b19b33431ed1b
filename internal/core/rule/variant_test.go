package rule_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

func TestAPatternIsTextAndStars(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab.?/*]{1,6}`).Draw(t, "pattern")
		variant := rapid.StringMatching(`[abA.?/]{0,6}`).Draw(t, "variant")
		expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
		if got, want := rule.FitsVariant(pattern, variant), regexp.MustCompile(expression).MatchString(variant); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestPatternsOverlapIfSomeNameFitsBoth(t *testing.T) {
	// Two patterns of three characters that share a name share one of at most four.
	names := []string{""}
	for i := 0; len(names[i]) < 4; i++ {
		names = append(names, names[i]+"a", names[i]+"b")
	}
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.StringMatching(`[ab*]{0,3}`).Draw(t, "a")
		b := rapid.StringMatching(`[ab*]{0,3}`).Draw(t, "b")
		want := false
		for _, name := range names {
			want = want || rule.FitsVariant(a, name) && rule.FitsVariant(b, name)
		}
		if got := rule.VariantsMayOverlap(a, b); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

const (
	linux12   = "test linux/amd64 python3.12"
	linux13   = "test linux/amd64 python3.13"
	windows12 = "test windows/amd64 python3.12"
	windows13 = "test windows/amd64 python3.13"
)

// matrix returns a history of 30 runs in each of four variants, with so many failures in each.
func matrix(failed ...int) []rule.VariantTally {
	var history []rule.VariantTally
	for i, variant := range []string{linux12, linux13, windows12, windows13} {
		history = append(history, rule.VariantTally{Variant: variant, Failed: failed[i], Passed: 30 - failed[i]})
	}
	return history
}

func TestConfine(t *testing.T) {
	for name, c := range map[string]struct {
		now     []string
		history []rule.VariantTally
		want    string
	}{
		"a system":                      {[]string{windows13}, matrix(0, 0, 4, 4), "*windows*"},
		"a runtime":                     {[]string{windows13}, matrix(0, 4, 0, 4), "*python3.13*"},
		"both at once":                  {[]string{windows13}, matrix(0, 0, 0, 4), "*windows*python3.13*"},
		"a failure now widens it":       {[]string{windows12}, matrix(0, 0, 0, 8), "*windows*"},
		"two failures now":              {[]string{windows13, linux13}, matrix(0, 0, 0, 8), "*python3.13*"},
		"too few failures to tell":      {[]string{windows13}, matrix(0, 0, 0, 2), ""},
		"one failure elsewhere":         {[]string{windows13}, matrix(1, 0, 0, 20), ""},
		"failing where it never has":    {[]string{linux12}, matrix(0, 0, 0, 20), ""},
		"no failure before":             {[]string{windows13}, matrix(0, 0, 0, 0), ""},
		"an unknown variant":            {[]string{""}, matrix(0, 0, 0, 20), ""},
		"no other variant":              {[]string{"a"}, []rule.VariantTally{{Variant: "a", Failed: 20, Passed: 20}}, ""},
		"too few passes elsewhere":      {[]string{"a"}, []rule.VariantTally{{Variant: "a", Failed: 9, Passed: 90}, {Variant: "b", Passed: 9}}, ""},
		"a name within another's":       {[]string{"py3"}, []rule.VariantTally{{Variant: "py3", Failed: 9}, {Variant: "pypy3", Passed: 9}}, "py3"},
		"the runtime before a job name": {[]string{"old go1.25"}, []rule.VariantTally{{Variant: "old go1.25", Failed: 9}, {Variant: "new go1.26", Passed: 9}}, "*go1.25*"},
	} {
		if got, found := rule.Confine(c.now, c.history); got.Pattern != c.want || found != (c.want != "") {
			t.Errorf("%s: got %+v, %v, want %q", name, got, found, c.want)
		}
	}
}

func TestConfineIsSeldomFooledAndUsuallyRight(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 2))
	shareOffered := func(rates ...float64) float64 {
		offered := 0
		for range trials {
			failed := make([]int, len(rates))
			for i, rate := range rates {
				for range 30 {
					if random.Float64() < rate {
						failed[i]++
					}
				}
			}
			if _, found := rule.Confine([]string{windows13}, matrix(failed...)); found {
				offered++
			}
		}
		return float64(offered) / trials
	}

	for _, rate := range []float64{0.01, 0.02, 0.03, 0.05, 0.1} {
		if share := shareOffered(rate, rate, rate, rate); share > 0.05 {
			t.Errorf("a test that flakes everywhere at %v was confined in %v of its histories", rate, share)
		}
	}
	if share := shareOffered(0, 0, 0.2, 0.2); share < 0.9 {
		t.Errorf("a test that flakes only on Windows was confined in just %v of its histories", share)
	}
}
