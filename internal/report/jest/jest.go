// Package jest reads the output of jest --json, and of Vitest's json reporter,
// which has the same shape but means other things by parts of it.
package jest

import (
	"errors"
	"io"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errMissingKeys = errors.New(`it lacks Jest's "testResults" with their "assertionResults"`)

// Read reads a report from either runner.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	recognised := d.readDocument()
	if err := d.json.CloseAs(recognised, errMissingKeys); err != nil {
		return result.Report{}, err
	}
	d.checkOutsideTests()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	files []*file
	run   summary
}

// A summary is what the top level says of the run.
type summary struct {
	isJest      bool // it has a key that Vitest does not write
	success     *bool
	interrupted bool
	snapshot    struct {
		Failure       bool `json:"failure"`
		Obsolete      int  `json:"unchecked"`
		ObsoleteFiles int  `json:"filesRemoved"`
	}

	failedTests int
	// A suite is a file. For Vitest, a group is one too.
	suites, failedSuites, brokenSuites int
}

// A file is one item of testResults, without its tests.
type file struct {
	name, status, message string
	broken                bool // its message has Jest's heading for an error outside tests
	hasList               bool // it has assertionResults, if only empty ones

	tests, failed, pending int
	onlyListed             bool // its tests were collected, not run
	failedOverSnapshot     bool // one of its tests failed over a snapshot
	groups                 groupCounter
}

// readDocument reads the top level, and reports whether it is of this format.
func (d *reader) readDocument() bool {
	var hasFiles, hasCounter bool
	for key := range d.json.Object() {
		switch key {
		case "testResults":
			hasFiles = true
			for range d.json.Array() {
				d.readFile()
			}
		case "numTotalTestSuites":
			hasCounter = d.json.Decode(&d.run.suites)
		case "numFailedTestSuites":
			d.json.Decode(&d.run.failedSuites)
		case "numFailedTests":
			d.json.Decode(&d.run.failedTests)
		case "numRuntimeErrorTestSuites":
			d.run.isJest = d.json.Decode(&d.run.brokenSuites)
		case "wasInterrupted":
			d.run.isJest = d.json.Decode(&d.run.interrupted)
		case "success":
			d.json.Decode(&d.run.success)
		case "snapshot":
			d.json.Decode(&d.run.snapshot)
		}
	}

	if len(d.files) == 0 {
		return hasFiles && hasCounter
	}
	return slices.ContainsFunc(d.files, func(f *file) bool { return f.hasList })
}

// readFile reads an item of testResults, and records its tests.
func (d *reader) readFile() {
	f := &file{}
	var own result.Builder // It numbers duplicate titles, while the file's name may be still to come.
	for key := range d.json.Object() {
		switch key {
		case "name":
			d.json.Decode(&f.name)
		case "status":
			d.json.Decode(&f.status)
		case "message":
			d.json.Decode(&f.message)
			f.broken = saysBroken(f.message)
			f.message = scan.Clip(f.message)
		case "assertionResults":
			f.hasList = true
			d.readTests(f, &own)
		}
	}

	for _, r := range own.Results {
		r.Scope = f.name
		r.File = f.name
		d.checkSharedFailure(r)
		d.Repeat(r) // A file comes again for each project that runs it, and projects are not named.
	}
	d.files = append(d.files, f)
}

// readTests reads a file's assertionResults into own.
func (d *reader) readTests(f *file, own *result.Builder) {
	for range d.json.Array() {
		var t test
		if !d.json.Decode(&t) {
			return
		}
		r := t.result()
		f.count(&t, r)
		own.Add(r)
		d.json.LimitCount(d.Len() + own.Len())
	}
}

// count adds a test to the file's counters, as the runner will have counted it.
func (f *file) count(t *test, r *result.Result) {
	isMuted := t.mutedFailures() != nil
	f.tests++
	f.onlyListed = f.onlyListed || t.WouldRun
	f.groups.add(t.Groups, r.Fails() && !isMuted)
	if isMuted {
		return // Jest did not count its failure, so that explains no failure of the run.
	}

	if r.Fails() {
		f.failed++
		f.failedOverSnapshot = f.failedOverSnapshot || t.mentionsSnapshot()
	} else if t.Status == "pending" {
		f.pending++
	}
}
