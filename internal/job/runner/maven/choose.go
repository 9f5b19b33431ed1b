package maven

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

// A choice is the methods that a run leaves out. Parameter sets are not known
// until they run, so a rule can choose only a whole method.
type choice struct {
	tests []*result.Result // all there are
	left  map[method]bool
	// narrowed means that what is left out gets no result, and that tests which could not be listed go too.
	narrowed bool
}

// choose marks the tests that a spec leaves out as withheld.
func choose(spec task, tests []*result.Result) choice {
	c := choice{tests: tests, left: map[method]bool{}, narrowed: spec.Only != nil || spec.Others == runner.Omit}
	matches := rule.Match(spec.Rules, tests)
	for _, r := range tests {
		switch q, _ := matches.For(r); {
		case spec.Only != nil:
			r.Withheld = !slices.ContainsFunc(spec.Only, func(only *result.Result) bool { return methodOf(only.Test) == methodOf(r.Test) })
		case q != nil:
			r.Withheld = q.Action == rule.Skip
		default:
			r.Withheld = c.narrowed
		}
		if r.Withheld {
			c.left[methodOf(r.Test)] = true
		}
	}
	// A pattern holds in every module, so a method stays in if any module's test of that name is to run.
	for _, r := range tests {
		if !r.Withheld {
			delete(c.left, methodOf(r.Test))
		}
	}
	for _, r := range tests {
		r.Withheld = c.left[methodOf(r.Test)]
	}
	return c
}

// withheld returns results for the tests that a run skipped.
func (c choice) withheld(unit *result.Unit) []*result.Result {
	// A result for those would hide that none of the others ran.
	if c.narrowed || len(unit.Results) == 0 && len(c.left) < len(c.tests) {
		return nil
	}
	ran := map[method]bool{}
	for _, r := range unit.Results {
		ran[methodOf(r.Test)] = true
	}
	var withheld []*result.Result
	for _, r := range c.tests {
		if r.Withheld && !ran[methodOf(r.Test)] {
			withheld = append(withheld, r)
		}
	}
	return withheld
}

// warnings tell of rules that could not choose their tests.
func (c choice) warnings(rules []*rule.Rule, ran []*result.Result) (warnings []string) {
	const reason = "Maven can leave out or pick only a whole JUnit method, named without its parameters, and in all modules at once"
	listed, matches := rule.Match(rules, c.tests), rule.Match(rules, ran)
	for _, q := range rules {
		_, params := result.SplitParams(q.Test)
		switch fits := matches.Fits(q); {
		case q.Action == rule.Skip && len(fits) > 0 && (q.Tag != "" || len(fits) == 1):
			warnings = append(warnings, fmt.Sprintf("%s: %s ran muted; %s", q.Source, fits[0].Name(), reason))
		case c.narrowed && len(listed.Fits(q)) == 0 && (params != "" || result.IsID(q.Test)):
			warnings = append(warnings, fmt.Sprintf("%s: any test that %q picks runs muted in the required lane; %s", q.Source, q.Selector, reason))
		}
	}
	return warnings
}
