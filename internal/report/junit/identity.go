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
		c.failures = nil // node:test runs these, and does not count their failures.
	}
	if isInvented(dialect, s, c) {
		d.recordInvented(s, c)
		return
	}
	if dialect == phpUnit {
		d.applyPHPUnit(s, c)
	}
	d.recordErrorsBookedToTest(dialect, s, c)

	r := c.result()
	nameIsUnique := d.identify(dialect, s, c, r)
	if nameIsUnique {
		d.KeepApart(r)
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
	case generic, minitest, phpUnit:
		return identifyGeneric(s, c, r)
	case goTest:
		identifyGo(c, r)
		return true
	case pytest:
		identifyPython(c, r)
		return true
	case sickbay:
		identifyOwn(s, c, r)
	case playwright:
		d.identifyPlaywright(s, c, r)
	case vitest:
		r.File = r.Scope
		r.Path = strings.Split(c.name, " > ")
	case nodeTest:
		r.Scope = c.file
		r.Path = append(s.groups(), c.name)
	case bun:
		identifyBun(s, c, r)
	case rspec:
		r.Scope = cmp.Or(c.file, r.Scope)
		r.Path = append(r.Path, c.name)
		r.Style = result.StyleSpace
		markQuotesSource(r)
	case jest:
		identifyJest(s, c, r)
	case mocha:
		r.File = cmp.Or(c.file, d.specFile)
		r.Scope = r.File
		r.Path = mochaPath(c)
		r.Style = result.StyleSpace
	}
	return false
}

// identifyPlaywright reads Playwright's names, where the class is the file and the host is the project.
func (d *reader) identifyPlaywright(s *suite, c *testcase, r *result.Result) {
	r.File = r.Scope
	r.Project = s.hostname
	r.Path = strings.Split(c.name, " › ")
	markQuotesSource(r)
	if r.Outcome == result.Skipped && !c.skipDeclared {
		d.unstarted = append(d.unstarted, r.String())
	}
}

// identifyBun reads Bun's names, where a file's suite holds a suite for each group.
func identifyBun(s *suite, c *testcase, r *result.Result) {
	suites := s.groups()
	if len(suites) == 0 {
		suites = []string{s.name}
	}
	r.File = cmp.Or(c.file, suites[0])
	r.Scope = r.File
	r.Path = append(r.Path, suites[1:]...)

	// Older versions nest no suites, and have the groups only in the class.
	if len(r.Path) == 0 && c.class != "" {
		r.Path = append(r.Path, c.class)
	}
	r.Path = append(r.Path, c.name)
}

// phpUnitDataSet comes between the name of a test and that of its row of data.
const phpUnitDataSet = " with data set "

// identifyGeneric is identify for a producer that has no rules of its own.
func identifyGeneric(s *suite, c *testcase, r *result.Result) (unique bool) {
	title, params := result.SplitParams(c.name)
	if i := strings.Index(c.name, phpUnitDataSet); i >= 0 {
		title = c.name[:i]
		params = c.name[i:]
	}
	r.File = cmp.Or(c.file, s.file)
	r.Path = append(r.Path, title)
	r.Params = params

	isProse := strings.Contains(title, " ")
	if isProse {
		return false
	}
	if strings.Contains(title, "::") { // These are Rust's modules.
		r.Path = strings.Split(title, "::")
		r.Style = result.StylePython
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
	firstClass := len(dotted)
	for firstClass > 1 && startsWithCapital(dotted[firstClass-1]) {
		firstClass--
	}

	title, params := result.SplitParams(c.name)
	r.Scope = strings.Join(dotted[:firstClass], "/") + ".py"
	r.File = r.Scope
	r.Path = append(slices.Clone(dotted[firstClass:]), title)
	r.Params = params
	r.Style = result.StylePython
	markQuotesSource(r)
}

func startsWithCapital(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 }

// identifyJest reads jest-junit's default names, where the suite is the
// outermost group and both class and name are the full title.
func identifyJest(s *suite, c *testcase, r *result.Result) {
	r.Path = append(r.Path, c.name)
	r.Style = result.StyleSpace
	if c.class != c.name { // The templates were changed, so the class says something and stays the scope.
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

// markQuotesSource notes that a result's failures show lines of the test's source, as some runners' do.
func markQuotesSource(r *result.Result) {
	for _, a := range r.Attempts {
		for i := range a.Failures {
			a.Failures[i].QuotesSource = true
		}
	}
}
