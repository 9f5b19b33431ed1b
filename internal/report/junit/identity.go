package junit

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/core/result"
)

// add turns a case into a result, an error outside tests, or both.
func (d *reader) add(s *suite, c *testcase) {
	dialect := dialectOf(s, c)
	if dialect == nodeTest && c.skipType == "todo" {
		c.failures = nil // node:test runs these, and does not count their failures
	}
	if d.outside(dialect, s, c) {
		return
	}
	r := c.result()
	if d.identify(dialect, s, c, r) {
		d.Repeat(r)
	} else {
		d.Add(r)
	}
}

// identify fills in which test r belongs to, and reports whether its name is
// unique in its scope, as a function's is. If so, a repeated name is a repeated
// test; titles in prose can be shared by different ones.
func (d *reader) identify(dialect dialect, s *suite, c *testcase, r *result.Result) (unique bool) {
	r.Scope = cmp.Or(c.class, s.name)
	switch dialect {
	case goTest:
		identifyGo(c, r)
		return true
	case pytest:
		identifyPython(c, r)
		return true
	case sickbay:
		identifyOwn(s, c, r)
	case playwright:
		r.File, r.Project, r.Path = r.Scope, s.hostname, strings.Split(c.name, " › ")
		quoteSource(r)
		if r.Outcome == result.Skipped && !c.skipDeclared {
			d.unstarted = append(d.unstarted, r.String())
		}
	case vitest:
		r.File, r.Path = r.Scope, strings.Split(c.name, " > ")
	case nodeTest:
		r.Scope, r.Path = c.file, append(s.groups(), c.name)
	case rspec:
		r.Scope, r.Path, r.Style = cmp.Or(c.file, r.Scope), []string{c.name}, result.StyleSpace
		quoteSource(r)
	case jest:
		identifyJest(s, c, r)
	case mocha:
		r.File = cmp.Or(c.file, d.specFile)
		r.Scope, r.Path, r.Style = r.File, mochaPath(c), result.StyleSpace
	case generic, minitest:
		return identifyGeneric(s, c, r)
	}
	return false
}

func identifyGeneric(s *suite, c *testcase, r *result.Result) (unique bool) {
	title, params := result.SplitParams(c.name)
	if name, row, ok := strings.Cut(c.name, " with data set "); ok { // PHPUnit
		title, params = name, " with data set "+row
	}
	r.File, r.Path, r.Params = cmp.Or(c.file, s.file), []string{title}, params
	if strings.Contains(title, " ") {
		return false
	}
	if strings.Contains(title, "::") { // Rust's modules
		r.Path, r.Style = strings.Split(title, "::"), result.StylePython
	}
	return c.class != "" && c.class != c.name
}

// groups returns the names of the suites from the root's child down to s.
func (s *suite) groups() (names []string) {
	for ; s.parent != nil; s = s.parent {
		names = append(names, s.name)
	}
	slices.Reverse(names)
	return names
}

// identifyPython turns "tests.test_cart.TestBox" back into a file and a class, so
// that a test is the same here and under the plugin. Classes start with a capital.
func identifyPython(c *testcase, r *result.Result) {
	dotted := strings.Split(cmp.Or(c.class, strings.TrimSuffix(c.file, ".py"), r.Scope), ".")
	module := len(dotted)
	for module > 1 && strings.IndexFunc(dotted[module-1], unicode.IsUpper) == 0 {
		module--
	}
	title, params := result.SplitParams(c.name)
	r.Scope = strings.Join(dotted[:module], "/") + ".py"
	r.File, r.Path, r.Params, r.Style = r.Scope, append(slices.Clone(dotted[module:]), title), params, result.StylePython
	quoteSource(r)
}

// identifyJest reads jest-junit's default names, where the suite is the
// outermost group and both class and name are the full title.
func identifyJest(s *suite, c *testcase, r *result.Result) {
	r.Path, r.Style = []string{c.name}, result.StyleSpace
	if c.class != c.name { // the templates were changed, and the class says something
		return
	}
	r.Scope = c.file
	if title, ok := strings.CutPrefix(c.name, s.name+" "); ok {
		r.Path = []string{s.name, title}
	}
}

// mochaPath splits a case into its groups and its title. Mocha's own reporter
// has the groups in the class. mocha-junit-reporter has the full title in one
// field and the short one in the other.
func mochaPath(c *testcase) []string {
	if groups, ok := strings.CutSuffix(c.name, " "+c.class); ok {
		return []string{groups, c.class}
	}
	if c.class == "" || c.class == c.name {
		return []string{c.name}
	}
	return []string{strings.TrimSuffix(c.class, " "+c.name), c.name}
}

func quoteSource(r *result.Result) {
	for _, a := range r.Attempts {
		for i := range a.Failures {
			a.Failures[i].QuotesSource = true
		}
	}
}
