package bun

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

// A choice is the tests that a run is to have. The zero value is all that the command has.
type choice struct {
	// files are the scopes of the only files to load, in order, unless they are nil.
	files []string
	// only holds the only tests to run, unless it is nil.
	only []result.Test
	// skipped are left out for a rule or a lane, and reported as withheld.
	skipped []result.Test
	// failing are left out of a confirming run, since they failed again.
	failing []result.Test
}

// chooseByRules returns the choice that a request makes among a suite's tests.
func chooseByRules(suite []*result.Result, request runner.RunRequest) choice {
	var chosen choice
	if request.Others == runner.Omit {
		chosen.only = []result.Test{}
		chosen.files = []string{}
	}
	matches := rule.Match(request.Rules, suite)
	for _, r := range suite {
		positions := matches.Picking(r)
		switch {
		case len(positions) == 0:
		case request.Rules[slices.Min(positions)].Action == rule.Skip:
			chosen.skipped = append(chosen.skipped, r.Test)
		case chosen.only != nil:
			chosen.add(r.Test)
		}
	}

	// Nothing can part two tests of one name in one file. The one that was to be skipped then runs, and is quarantined.
	toSkip := slices.Clone(chosen.skipped)
	chosen.skipped = slices.DeleteFunc(chosen.skipped, func(skipped result.Test) bool {
		isTwinThatRuns := func(r *result.Result) bool { return areTwins(r.Test, skipped) && !holds(toSkip, r.Test) }
		return slices.ContainsFunc(suite, isTwinThatRuns)
	})
	return chosen
}

// chooseExactly returns the choice of some tests and their files, or of all if there are none.
func chooseExactly(tests []*result.Result) choice {
	var chosen choice
	for _, r := range tests {
		chosen.add(r.Test)
	}
	return chosen
}

// add makes a test one of the only ones to run.
func (c *choice) add(test result.Test) {
	c.only = append(c.only, test)
	if !slices.Contains(c.files, test.Scope) {
		c.files = append(c.files, test.Scope)
	}
}

// keepTo drops all but some of a suite's files.
func (c *choice) keepTo(mine, suite []string) {
	if c.files == nil {
		c.files = append([]string{}, suite...)
	}
	c.files = slices.DeleteFunc(c.files, func(scope string) bool { return !slices.Contains(mine, scope) })
}

func (c *choice) isEmpty() bool { return c.files != nil && len(c.files) == 0 }

func (c *choice) leavesOut(test result.Test) bool {
	return holds(c.excluded(), test) || c.only != nil && !holds(c.only, test)
}

func (c *choice) excluded() []result.Test { return slices.Concat(c.skipped, c.failing) }

// inFile returns the choice kept to one file.
func (c *choice) inFile(scope string) choice {
	isElsewhere := func(test result.Test) bool { return test.Scope != scope }
	return choice{
		files:   []string{scope},
		only:    c.only,
		skipped: slices.DeleteFunc(slices.Clone(c.skipped), isElsewhere),
		failing: slices.DeleteFunc(slices.Clone(c.failing), isElsewhere),
	}
}

// pattern returns a regular expression for the names that are both chosen and matched by the user's, or "" if all are chosen.
// Older versions of Bun put a space before each name.
func (c *choice) pattern(users string) string {
	var conditions string
	if c.only != nil {
		conditions += "(?= ?" + anyName(c.only) + "$)"
	}
	if excluded := c.excluded(); len(excluded) > 0 {
		conditions += "(?! ?" + anyName(excluded) + "$)"
	}
	switch {
	case conditions == "":
		return ""
	case users == "":
		return "^" + conditions
	default:
		return "^" + conditions + `[\s\S]*?(?:` + users + ")"
	}
}

// anyName returns a regular expression for the names of some tests. It matches nothing if there are none.
func anyName(tests []result.Test) string {
	if len(tests) == 0 {
		return "(?!)"
	}
	var names []string
	for _, test := range tests {
		if name := result.TitlePattern(matchedName(test)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return "(?:" + strings.Join(names, "|") + ")"
}

// matchedName returns what Bun holds against a pattern. That has no file in it.
func matchedName(test result.Test) string { return strings.Join(test.Lasting().Path, " ") }

// areTwins reports whether no pattern can tell two tests of one file apart.
func areTwins(a, b result.Test) bool { return a.Scope == b.Scope && matchedName(a) == matchedName(b) }

func holds(tests []result.Test, test result.Test) bool { return slices.ContainsFunc(tests, test.Equal) }
