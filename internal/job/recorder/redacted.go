package recorder

import (
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
)

// underNamesOf returns a baseline's tests under the names that a run has for them. The two differ where a name holds
// a secret that only one of the two jobs knew. Each result stands for at most one test, so a lost one still shows.
func underNamesOf(ran []*result.Result, tests []api.Expected) []api.Expected {
	if !slices.ContainsFunc(ran, isRedacted) && !slices.ContainsFunc(tests, isExpectedRedacted) {
		return tests
	}
	expected, have := map[string]bool{}, map[string]bool{}
	for _, e := range tests {
		expected[key(e.Test(), e.Project)] = true
	}
	var redacted, plain []*result.Result
	for _, r := range ran {
		own := key(r.Test, r.Project)
		have[own] = true
		switch {
		case expected[own]:
		case isRedacted(r):
			redacted = append(redacted, r)
		default:
			plain = append(plain, r)
		}
	}
	renamed := slices.Clone(tests)
	for i, e := range tests {
		if have[key(e.Test(), e.Project)] {
			continue
		}
		r := takeFitting(&redacted, e.Case)
		if r == nil && isExpectedRedacted(e) {
			r = takeFitting(&plain, e.Case)
		}
		if r != nil {
			renamed[i].Case = result.NewCase(r)
		}
	}
	return renamed
}

// takeFitting removes and returns the first of some results that may be of a test, or nil.
func takeFitting(results *[]*result.Result, c result.Case) *result.Result {
	at := slices.IndexFunc(*results, func(r *result.Result) bool { return mayBe(c, r) })
	if at < 0 {
		return nil
	}
	r := (*results)[at]
	*results = slices.Delete(*results, at, at+1)
	return r
}

func mayBe(c result.Case, r *result.Result) bool {
	return c.Ordinal == r.Ordinal && slices.EqualFunc(c.Path, r.Path, redact.Fits) &&
		redact.Fits(c.Params, r.Params) && redact.Fits(c.Scope, r.Scope) && redact.Fits(c.Project, r.Project)
}

func isRedacted(r *result.Result) bool { return strings.Contains(r.String()+r.Project, redact.Mark) }

func isExpectedRedacted(e api.Expected) bool { return isRedacted(e.With(result.Skipped)) }

// canBeLookedUp reports whether the source can say that a test is gone. A redacted file is never found, wherever it is.
func canBeLookedUp(r *result.Result) bool {
	return !strings.Contains(r.Scope+r.File+r.Path[0], redact.Mark)
}
