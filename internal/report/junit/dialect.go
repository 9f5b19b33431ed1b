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
	bun
	rspec
	minitest
	phpUnit
	sickbay
)

// Names that producers give the root element or each suite.
var dialectByName = map[string]dialect{
	"pytest": pytest, "pytest tests": pytest,
	"jest tests": jest, "vitest tests": vitest, "bun test": bun,
	"Mocha Tests": mocha, "Root Suite": mocha,
	"rspec": rspec, "minitest": minitest,
	OwnRoot: sickbay,
}

// nextestFailed is cargo-nextest's exit code for failed tests.
const nextestFailed = 100

// countsTwice reports whether headers may count one problem as both a failure and an error.
func (d dialect) countsTwice() bool { return d == mocha || d == minitest }

// detectDialect tells the dialect of the suite just entered from its attributes and its parent,
// and notes what that says of the whole report.
func (d *reader) detectDialect(s *suite) {
	isRoot := s.parent == nil
	if isRoot && s.name == "nextest-run" {
		d.FailureCodes = []int{nextestFailed}
	}

	if !isRoot {
		s.dialect = s.parent.dialect
	}
	if s.dialect == generic {
		s.dialect = dialectByName[s.name]
	}
	if s.dialect == generic && !isRoot && isScript(s.name) && d.xml.HasAttr("hostname") {
		s.dialect = d.dialectOfScript(s)
	}
	if s.dialect == generic && d.isPHPUnitClass(s) {
		s.dialect = phpUnit
		s.countsWarnings = d.xml.HasAttr("warnings")
	}

	if s.dialect == mocha {
		d.CountsFailures = true
		d.specFile = cmp.Or(s.file, d.specFile)
		if !isRoot {
			s.parent.dialect = mocha
		}
	}
}

// dialectOfScript tells who wrote the suite just entered, which is named after a script and has a hostname.
// The hostname is a machine unless that is Playwright, which puts the project there.
func (d *reader) dialectOfScript(s *suite) dialect {
	if s.file == s.name && d.xml.HasAttr("assertions") {
		return bun
	}

	// A tool that merges reports writes its own root. The order of a suite's attributes survives that.
	if s.parent.hasID || d.xml.HasAttrsInOrder("hostname", "time", "errors") {
		return playwright
	}
	return generic
}

func (s *suite) applyProperty(name, value string) {
	switch name {
	case "go.version":
		s.dialect = goTest
	case OwnSeparator:
		s.separator = value
	case OwnLabel:
		s.label = value
	}
}

// dialectOf returns the dialect of a case. That is its suite's, but some dialects show only in their cases.
func dialectOf(s *suite, c *testcase) dialect {
	if looksLikeNodeTest(s, c) {
		return nodeTest
	}
	if s.dialect == generic && looksLikeGoTest(c) {
		return goTest
	}
	return s.dialect
}

// looksLikeNodeTest reports whether a case is from node:test, which gives every case the class "test".
func looksLikeNodeTest(s *suite, c *testcase) bool {
	if c.class != "test" || s.dialect == sickbay || s.dialect == bun {
		return false
	}
	inUnnamedRoot := s.parent == nil && s.name == ""
	return inUnnamedRoot || isScript(c.file) || s.hostname != ""
}

// looksLikeGoTest reports whether a case is named like a test function, with an import path for its class.
func looksLikeGoTest(c *testcase) bool {
	return strings.HasPrefix(c.name, "Test") && strings.Contains(c.class, "/") && !isScript(c.class)
}

// isScript reports whether a file is named like JavaScript or TypeScript.
func isScript(file string) bool {
	switch path.Ext(file) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return true
	}
	return false
}
