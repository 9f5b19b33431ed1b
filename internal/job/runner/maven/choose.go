package maven

import (
	"fmt"
	"maps"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

// A choice is the methods that a run leaves out. Parameter sets are not known
// until they run, so a rule can choose only a whole method.
type choice struct {
	// tests are all that there are. Those that are left out are marked Withheld.
	tests   []*result.Result
	leftOut map[method]bool
	// narrowed means that what is left out gets no result, and that tests which could not be listed go too.
	narrowed bool
}

// choose decides which of some tests a task leaves out, and marks them as withheld.
func choose(t task, tests []*result.Result) choice {
	c := choice{tests: tests, leftOut: map[method]bool{}, narrowed: t.Only != nil || t.Others == runner.Omit}
	matches := rule.Match(t.Rules, tests)
	only := methodsOfResults(t.Only)
	isToRun := func(test *result.Result) bool {
		if t.Only != nil {
			return only[methodOf(test.Test)]
		}
		if q, _ := matches.For(test); q != nil {
			return q.Action != rule.Skip
		}
		return !c.narrowed
	}

	// A pattern holds in every module, so a method stays in if any module's test of that name is to run.
	staysIn := map[method]bool{}
	for _, test := range tests {
		if isToRun(test) {
			staysIn[methodOf(test.Test)] = true
		}
	}
	for _, test := range tests {
		m := methodOf(test.Test)
		test.Withheld = !staysIn[m]
		if test.Withheld {
			c.leftOut[m] = true
		}
	}
	return c
}

// leavesNothing reports whether no test is left to run.
func (c *choice) leavesNothing() bool { return c.narrowed && len(c.leftOut) == len(c.tests) }

// leftOutWith returns the methods that the choice leaves out, and those of some more tests.
func (c *choice) leftOutWith(more []result.Test) map[method]bool {
	methods := methodsOf(more)
	maps.Copy(methods, c.leftOut)
	return methods
}

// withheld returns results for the tests that skip rules left out of a run.
func (c *choice) withheld(unit *result.Unit) []*result.Result {
	if c.narrowed {
		return nil
	}
	// Where other tests were due and none of them ran, these results would hide that.
	if othersWereDue := len(c.leftOut) < len(c.tests); othersWereDue && len(unit.Results) == 0 {
		return nil
	}

	ran := methodsOfResults(unit.Results)
	var withheld []*result.Result
	for _, test := range c.tests {
		if test.Withheld && !ran[methodOf(test.Test)] {
			withheld = append(withheld, test)
		}
	}
	return withheld
}

// warnings tell of the rules that could not choose their tests, given the results of those that ran.
func (c *choice) warnings(rules []*rule.Rule, ran []*result.Result) []string {
	const limit = "Maven can leave out or pick only a whole JUnit method, " +
		"named without its parameters, and in all modules at once"
	inList := rule.Match(rules, c.tests)
	inRun := rule.Match(rules, ran)

	var warnings []string
	for _, q := range rules {
		fits := inRun.Fits(q)
		isAmbiguous := q.Tag == "" && len(fits) > 1
		if q.Action == rule.Skip && len(fits) > 0 && !isAmbiguous {
			warnings = append(warnings, fmt.Sprintf("%s: %s ran muted; %s", q.Source, fits[0].Name(), limit))
			continue
		}

		_, params := result.SplitParams(q.Test)
		mayNameParameterSet := params != "" || result.IsID(q.Test)
		if c.narrowed && mayNameParameterSet && len(inList.Fits(q)) == 0 {
			const format = "%s: any test that %q picks runs muted in the required lane; %s"
			warnings = append(warnings, fmt.Sprintf(format, q.Source, q.Selector, limit))
		}
	}
	return warnings
}
