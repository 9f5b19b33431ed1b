// Package jest reads the output of jest --json, and of Vitest's json reporter,
// which has the same shape but means other things by parts of it.
package jest

import (
	"errors"
	"io"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errKeys = errors.New(`it lacks Jest's "testResults" with their "assertionResults"`)

// Read reads a report from either runner.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	if err := d.json.CloseAs(d.document(), errKeys); err != nil {
		return result.Report{}, err
	}
	d.finish()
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
	listed                 bool // its tests were collected, not run
	mismatched             bool // one of its tests failed over a snapshot
	groups                 groupCounter
}

// document reads the top level, and reports whether it is of this format.
func (d *reader) document() (recognized bool) {
	var hasFiles, hasCounter bool
	for key := range d.json.Object() {
		switch key {
		case "testResults":
			hasFiles = true
			for range d.json.Array() {
				recognized = d.file().hasList || recognized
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
	return recognized || hasFiles && hasCounter && len(d.files) == 0
}

func (d *reader) file() *file {
	f := &file{}
	var own result.Builder // numbers duplicate titles, while the file's name may be still to come
	for key := range d.json.Object() {
		switch key {
		case "name":
			d.json.Decode(&f.name)
		case "status":
			d.json.Decode(&f.status)
		case "message":
			d.json.Decode(&f.message)
			f.broken, f.message = saysBroken(f.message), scan.Clip(f.message)
		case "assertionResults":
			f.hasList = true
			d.tests(f, &own)
		}
	}
	for _, r := range own.Results {
		r.Scope, r.File = f.name, f.name
		d.sharedFailure(r)
		d.Repeat(r) // a file comes again for each project that runs it, and projects are not named
	}
	d.files = append(d.files, f)
	return f
}

func (d *reader) tests(f *file, own *result.Builder) {
	for range d.json.Array() {
		var t test
		if !d.json.Decode(&t) {
			return
		}
		r := t.result()
		f.count(&t, r)
		if own.Add(r); d.Len()+own.Len() > scan.MaxTests {
			d.json.Fail(scan.ErrTooMany)
		}
	}
}

func (f *file) count(t *test, r *result.Result) {
	f.tests++
	f.listed = f.listed || t.WouldRun
	f.groups.add(t.Groups, r.Fails() && t.muted() == nil)
	switch {
	case t.muted() != nil: // Jest did not count it, so it explains no failure of the run
	case r.Fails():
		f.failed++
		f.mismatched = f.mismatched || t.mentionsSnapshot()
	case t.Status == "pending":
		f.pending++
	}
}
