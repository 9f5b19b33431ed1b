package junit

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/result"
)

// A dialect is a producer whose reports need more than the generic reading.
type dialect uint8

const (
	generic dialect = iota
	goTest
	pytest
	jest
	vitest
	mocha
	playwright
	nodeTest
	rspec
	minitest
	sickbay
)

// Names that producers give the root element or each suite.
var dialectByName = map[string]dialect{
	"pytest": pytest, "pytest tests": pytest,
	"jest tests": jest, "vitest tests": vitest,
	"Mocha Tests": mocha, "Root Suite": mocha,
	"rspec": rspec, "minitest": minitest,
	OwnRoot: sickbay,
}

// nextestFailed is cargo-nextest's exit code for failed tests.
const nextestFailed = 100

// countsTwice reports whether headers may count one problem as both a failure and an error.
func (d dialect) countsTwice() bool { return d == mocha || d == minitest }

// enter tells a suite's dialect from its attributes and its parent.
func (d *reader) enter(s *suite) {
	if s.parent != nil {
		s.dialect = s.parent.dialect
	} else if s.name == "nextest-run" {
		d.FailureCodes = []int{nextestFailed}
	}
	if s.dialect == generic {
		s.dialect = dialectByName[s.name]
	}
	if s.dialect == generic && isScript(s.name) && d.xml.HasAttr("hostname") && s.parent != nil {
		s.dialect = playwright // the only other producer of this shape, Vitest, names its root
	}
	if s.dialect == mocha {
		d.CountsFailures = true
		d.specFile = cmp.Or(s.file, d.specFile)
		if s.parent != nil {
			s.parent.dialect = mocha
		}
	}
}

func (s *suite) property(name, value string) {
	switch name {
	case "go.version":
		s.dialect = goTest
	case OwnSeparator:
		s.separator = value
	}
}

// dialectOf tells the dialects that show only in their cases.
func dialectOf(s *suite, c *testcase) dialect {
	switch {
	case c.class == "test" && s.dialect != sickbay && (s.parent == nil && s.name == "" || isScript(c.file) || s.hostname != ""):
		return nodeTest
	case s.dialect == generic && strings.HasPrefix(c.name, "Test") && strings.Contains(c.class, "/") && !isScript(c.class):
		return goTest
	}
	return s.dialect
}

func isScript(file string) bool {
	switch path.Ext(file) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return true
	}
	return false
}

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
		title, params := result.SplitParams(c.name)
		if name, row, ok := strings.Cut(c.name, " with data set "); ok { // PHPUnit
			title, params = name, " with data set "+row
		}
		r.File, r.Path, r.Params = cmp.Or(c.file, s.file), []string{title}, params
		return c.class != "" && c.class != c.name && !strings.Contains(title, " ")
	}
	return false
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
	dotted := strings.Split(r.Scope, ".")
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
