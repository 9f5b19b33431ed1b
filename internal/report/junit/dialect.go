package junit

import (
	"cmp"
	"path"
	"strings"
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
