// Package cucumber reads Cucumber's JSON report, as its implementations for
// Ruby, the JVM and JavaScript write it, and the variant that behave writes.
package cucumber

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errKeys = errors.New("it is not a list of Cucumber features")

// Read reads a report of one run, or several that were joined into one list.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	var items, features int
	for range d.json.Array() {
		if items++; d.feature() {
			features++
		}
	}
	switch err := d.json.Close(); {
	case err != nil && (features > 0 || errors.Is(err, scan.ErrTruncated)):
		return result.Report{}, err
	case err != nil || items > 0 && features == 0:
		return result.Report{}, fmt.Errorf("%w: %w", scan.ErrForeign, cmp.Or(err, errKeys))
	case items > features:
		d.Fail("", fmt.Sprintf("%d of the report's items are not features", items-features), "")
	}
	d.checkFailFast()
	return d.Report, nil
}

type reader struct {
	result.Builder
	json *scan.JSON

	// unstarted counts the scenarios at the end of the report of which nothing ran, not even a hook.
	unstarted int
}

// feature reads an item of the report, and reports whether it is a feature.
func (d *reader) feature() bool {
	var f feature
	for key := range d.json.Object() {
		switch key {
		case "name":
			d.json.Decode(&f.name)
		case "keyword":
			d.json.Decode(&f.keyword)
		case "uri":
			d.json.Decode(&f.uri)
		case "location":
			d.json.Decode(&f.location)
		case "status":
			d.json.Decode(&f.status)
		case "tags":
			d.json.Decode(&f.tags)
		case "elements":
			d.elements(&f)
		}
	}
	if len(f.scenarios) == 0 && (f.keyword == "" || f.file() == "") {
		return false
	}
	d.add(&f)
	return true
}

func (d *reader) elements(f *feature) {
	for range d.json.Array() {
		var e element
		if !d.json.Decode(&e) {
			return
		}
		if f.add(&e); d.Len()+len(f.scenarios)+len(f.errors) > scan.MaxTests {
			d.json.Fail(scan.ErrTooMany)
		}
	}
}

// add names a feature's scenarios, which had to wait for its name and file.
func (d *reader) add(f *feature) {
	f.finish()
	file := f.file()
	for i, s := range f.scenarios {
		r := s.Result
		r.Scope, r.File, r.Tags = file, file, tagNames(f.tags, s.tags)
		if f.name != "" {
			r.Path = slices.Insert(r.Path, 0, f.name)
		}
		if i > 0 && s.retries(f.scenarios[i-1]) {
			r.Ordinal = f.scenarios[i-1].Ordinal
			d.Retry(r)
		} else {
			d.Add(r) // the rows of an outline share its name
		}
		if d.unstarted++; s.started {
			d.unstarted = 0
		}
	}
	for _, e := range f.errors {
		d.Fail(file, e.Message, e.Detail)
	}
}

// checkFailFast looks for the only trace of --fail-fast: after a failure, nothing more was started.
func (d *reader) checkFailFast() {
	if last := len(d.Results) - d.unstarted - 1; d.unstarted > 0 && last >= 0 && d.Results[last].Fails() {
		d.Fail("", fmt.Sprintf("%d of the scenarios never ran, after one had failed", d.unstarted), "")
	}
}
