package gojson

import (
	"io"
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a whole stream, and takes it for all the evidence there is.
func Read(r io.Reader) (result.Report, error) {
	var s Gatherer
	if err := s.Consume(r, nil); err != nil {
		return result.Report{}, err
	}

	var report result.Report
	for _, u := range s.Units() {
		own := u.Report()
		report.Results = append(report.Results, own.Results...)
		report.Errors = append(report.Errors, own.Errors...)
		report.Orderings = append(report.Orderings, own.Orderings...)
		for _, suite := range u.Suites {
			if suite.Fails() {
				report.Errors = append(report.Errors, SuiteFailure(suite))
			}
		}
	}
	return report, nil
}

// A Gatherer gathers events into one unit for each package. The zero value is ready to use.
type Gatherer struct {
	packages map[string]*pkg
	order    []*pkg // in which the packages began
	builds   map[string]*build
	size     int // tests, packages and builds so far

	text           scan.Text // lines that are no events
	textHasFailure bool      // One of those lines is the go command's FAIL.
}

// A pkg is a package over all its runs. A stream holds several if failed tests were rerun.
type pkg struct {
	result.Builder
	unit    result.Unit
	current *run
	failed  map[string]bool // top-level tests that have failed
}

// A build is the compiling of one package, which the tests of several may need.
type build struct {
	output  scan.Text
	failed  bool
	claimed bool // A package has reported the failure as its own.
}

// failure returns the error for a package that a failed build kept from being tested.
func (b *build) failure(importPath string) result.Error {
	return result.Error{Scope: importPath, Message: "the package did not build", Detail: b.output.String()}
}

// Consume reads events from r until it ends, and shows each to observe, if that is not nil.
func (s *Gatherer) Consume(r io.Reader, observe func(line []byte, e Line)) error {
	var parser eventParser
	return scan.Lines(r, func(line []byte) error {
		e, err := parser.parse(line)
		if err != nil {
			return err
		}
		if observe != nil {
			observe(line, e)
		}
		return s.add(e)
	})
}

func (s *Gatherer) add(e Line) error {
	if s.size > scan.MaxTests {
		return scan.ErrTooMany
	}
	if strings.Count(e.Test, "/") > scan.MaxDepth {
		return scan.ErrTooDeep
	}

	switch e.Action {
	case Text:
		s.text.Add(e.Output)
		if strings.HasPrefix(e.Output, "FAIL\t") || strings.HasPrefix(e.Output, "FAIL ") {
			s.textHasFailure = true
		}
	case "build-output":
		s.build(e.ImportPath).output.Add(e.Output)
	case "build-fail":
		s.build(e.ImportPath).failed = true
	default:
		s.addToPackage(e)
	}
	return nil
}

func (s *Gatherer) addToPackage(e Line) {
	p := s.pkg(e.Package)
	if e.Action == "start" && p.current != nil {
		p.endRun(Line{}) // The previous run never got its closing event.
	}
	if p.current == nil {
		p.current = newRun(&p.unit)
	}
	if e.Ends() {
		s.size++
	}

	closesPackage := e.Test == "" && e.Ends()
	switch {
	case !closesPackage:
		p.current.add(e)
	case e.FailedBuild != "":
		b := s.build(e.FailedBuild)
		b.claimed = true
		p.unit.Errors = append(p.unit.Errors, b.failure(e.Package))
		p.current = nil
	default:
		p.endRun(e)
	}
}

// pkg returns the package of a name, and adds it if it is new.
func (s *Gatherer) pkg(name string) *pkg {
	if p := s.packages[name]; p != nil {
		return p
	}

	p := &pkg{
		failed: map[string]bool{},
		unit: result.Unit{
			Name:       name,
			RemarkKeys: map[uint64]bool{},
			Harmless:   map[result.LogSource][]string{},
			Parallel:   map[string]bool{},
			SkipPlaces: map[*result.Result][]string{},
		},
	}
	if s.packages == nil {
		s.packages = map[string]*pkg{}
	}
	s.packages[name] = p
	s.order = append(s.order, p)
	s.size++
	return p
}

// build returns the build of an import path, and adds it if it is new.
func (s *Gatherer) build(importPath string) *build {
	if b := s.builds[importPath]; b != nil {
		return b
	}

	b := &build{}
	if s.builds == nil {
		s.builds = map[string]*build{}
	}
	s.builds[importPath] = b
	s.size++
	return b
}

// endRun ends the package's current run with its closing event, or with none.
//
// A run of nothing but tests that had failed is a rerun, such as gotestsum
// makes, and decides their outcome. Any other is a second run of the package,
// perhaps with other flags, and the failures of the first stand.
func (p *pkg) endRun(end Line) {
	results := p.current.finish(end)
	p.current = nil

	isRerun := p.allFailedBefore(results)
	for _, r := range results {
		if isRerun {
			p.Retry(r)
		} else {
			p.Repeat(r)
		}
		if r.Fails() {
			p.failed[r.Path[0]] = true
		}
	}
}

// allFailedBefore reports whether each result is of, or within, a top-level test that failed in an earlier run.
func (p *pkg) allFailedBefore(results []*result.Result) bool {
	for _, r := range results {
		if !p.failed[r.Path[0]] {
			return false
		}
	}
	return true
}

// joined returns, once each, the package's results that some of its runs' results have become part of.
func (p *pkg) joined(results []*result.Result) (found []*result.Result) {
	for _, r := range results {
		if whole := p.Find(r.Test, r.Project); !slices.Contains(found, whole) {
			found = append(found, whole)
		}
	}
	return found
}

// Units ends the stream, and returns its packages in the order that they began.
// What failed outside any package comes last, in a unit with no name.
func (s *Gatherer) Units() []*result.Unit {
	var units []*result.Unit
	for _, p := range s.order {
		units = append(units, p.finish())
	}
	if outside := s.errorsOutsidePackages(); outside != nil {
		units = append(units, &result.Unit{Errors: outside})
	}
	return units
}

// finish ends any run that is still going, and returns the package's unit.
func (p *pkg) finish() *result.Unit {
	if p.current != nil {
		p.endRun(Line{})
	}
	p.unit.Results = p.Results
	p.unit.Suites = p.joined(p.unit.Suites)

	// A package is one process. Tests come in the order that they ended, so only parallel ones are out of turn.
	p.unit.Ordering.Name = p.unit.Name
	p.unit.Ordering.Workers = 1
	p.unit.Ordering.Order = map[string][]*result.Result{"": slices.Clip(p.Results)}
	return &p.unit
}

// errorsOutsidePackages returns the failures that no package has reported as its own.
func (s *Gatherer) errorsOutsidePackages() []result.Error {
	var outside []result.Error
	for _, path := range slices.Sorted(maps.Keys(s.builds)) {
		if b := s.builds[path]; b.failed && !b.claimed {
			outside = append(outside, b.failure(path))
		}
	}
	if s.textHasFailure {
		outside = append(outside, result.Error{
			Message: "go test reported a failure outside its events",
			Detail:  s.text.String(),
		})
	}
	return outside
}
