package skips_test

import (
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/skips"
)

// run reads results written as "FILE/NAME:WHAT". A WHAT that ends in "~" ran concurrently.
func run(text string) (results []*result.Result) {
	for word := range strings.FieldsSeq(text) {
		name, what, _ := strings.Cut(word, ":")
		file, name, _ := strings.Cut(name, "/")
		what, concurrent := strings.CutSuffix(what, "~")
		outcomes := map[string]result.Outcome{"pass": result.Passed, "fail": result.Failed, "flaky": result.Flaky, "both": result.Passed}
		outcome, ran := outcomes[what]
		if !ran {
			outcome = result.Skipped
		}
		results = append(results, &result.Result{
			Test: result.Test{Scope: file, Path: []string{name}}, Outcome: outcome,
			SelfSkipped: what == "self" || what == "both", Withheld: what == "withheld", Concurrent: concurrent,
		})
	}
	return results
}

func names(results []*result.Result) string {
	var all []string
	for _, r := range results {
		all = append(all, r.Name())
	}
	return strings.Join(all, " ")
}

func TestDoubts(t *testing.T) {
	for text, want := range map[string]string{
		"a/create:fail a/refund:self":               "create",
		"a/create:withheld a/refund:self":           "create",
		"a/log:fail a/create:fail a/refund:self":    "log create",
		"a/refund:self~ a/create:fail~":             "create",
		"a/create:fail a/refund:both":               "create",
		"a/create:fail a/refund:static":             "",
		"a/create:fail b/refund:self":               "",
		"a/refund:self a/create:fail":               "",
		"a/refund:self a/create:fail~":              "",
		"a/create:flaky a/refund:self":              "",
		"a/create:pass a/other:self a/refund:self ": "",
	} {
		var causes []*result.Result
		for _, d := range skips.Doubts(run(text)) {
			causes = append(causes, d.Causes...)
		}
		if got := names(causes); got != want {
			t.Errorf("%s: the causes are %q, want %q", text, got, want)
		}
	}
}

func TestWitness(t *testing.T) {
	doubt := skips.Doubts(run("a/login:pass a/create:fail a/refund:self a/late:fail"))[0]
	for text, want := range map[string]skips.Conclusion{
		"a/login:pass a/create:pass a/refund:self":             skips.Independent,
		"a/create:pass a/refund:self a/late:fail b/other:fail": skips.Independent,
		"a/create:pass a/refund:pass":                          skips.Dependent,
		"a/create:pass a/refund:fail":                          skips.Dependent,
		"a/create:fail a/refund:self":                          skips.Nothing,
		"a/create:flaky a/refund:self":                         skips.Nothing,
		"a/login:fail a/create:pass a/refund:self":             skips.Nothing,
		"a/create:pass a/refund:withheld":                      skips.Nothing,
		"a/refund:self":                                        skips.Nothing,
		"a/create:pass":                                        skips.Nothing,
	} {
		if got := skips.NewWitness(run(text)).Shows(doubt); got != want {
			t.Errorf("%s: got finding %d, want %d", text, got, want)
		}
	}
}

func TestCompanyIsTheFileAndWhatRanBeforeItInItsProcess(t *testing.T) {
	results := run("a/before:pass b/elsewhere:pass c/create:fail c/off:static c/refund:self d/after:pass")
	order := map[string][]*result.Result{"1": {results[0], results[2], results[5]}, "2": {results[1]}}
	report := result.Report{Results: slices.Clone(results), Orderings: []result.Ordering{{Order: order}}}
	if got, want := names(skips.Company(skips.Doubts(results), report)), "before create refund"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompanyRunsAConcurrentSkipAfterItsCause(t *testing.T) {
	results := run("a/refund:self~ a/create:fail~")
	if got, want := names(skips.Company(skips.Doubts(results), result.Report{Results: results})), "create refund"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
