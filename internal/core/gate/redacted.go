package gate

import (
	"slices"
	"strings"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
)

// underNamesOf returns a baseline's tests under the names that a run has for them. The two differ where a name holds
// a secret that only one of the two jobs knew. Each result stands for at most one test, so a lost one still shows.
func underNamesOf(ran []*result.Result, baseline []Expected) []Expected {
	if !slices.ContainsFunc(ran, isRedacted) && !slices.ContainsFunc(baseline, Expected.isRedacted) {
		return baseline
	}

	inBaseline := map[testKey]bool{}
	for _, expected := range baseline {
		inBaseline[expected.key()] = true
	}

	// Only a result whose name is new can be of a test that the run seems to lack.
	inRun := map[testKey]bool{}
	var newRedacted, newPlain []*result.Result
	for _, r := range ran {
		key := keyOf(r.Test, r.Project)
		inRun[key] = true
		if inBaseline[key] {
			continue
		}
		if isRedacted(r) {
			newRedacted = append(newRedacted, r)
		} else {
			newPlain = append(newPlain, r)
		}
	}

	renamed := slices.Clone(baseline)
	for i, expected := range baseline {
		if inRun[expected.key()] {
			continue
		}
		r := takeFitting(&newRedacted, expected.Case)
		if r == nil && expected.isRedacted() {
			r = takeFitting(&newPlain, expected.Case)
		}
		if r != nil {
			renamed[i].Case = result.NewCase(r)
		}
	}
	return renamed
}

// takeFitting removes and returns the first of some results that may be of a test, or nil.
func takeFitting(results *[]*result.Result, test result.Case) *result.Result {
	at := slices.IndexFunc(*results, func(r *result.Result) bool { return mayBeOf(r, test) })
	if at < 0 {
		return nil
	}

	r := (*results)[at]
	*results = slices.Delete(*results, at, at+1)
	return r
}

// mayBeOf reports whether a result and a test have names that differ only in what was redacted.
func mayBeOf(r *result.Result, test result.Case) bool {
	sameName := slices.EqualFunc(test.Path, r.Path, redact.Fits) && redact.Fits(test.Params, r.Params)
	samePlace := redact.Fits(test.Scope, r.Scope) && redact.Fits(test.Project, r.Project)
	return test.Ordinal == r.Ordinal && sameName && samePlace
}

func isRedacted(r *result.Result) bool { return strings.Contains(r.String()+r.Project, redact.Mark) }

func (e Expected) isRedacted() bool { return isRedacted(e.With(result.Skipped)) }
