// Package cucumber reads Cucumber's JSON report, as its implementations for
// Ruby, the JVM and JavaScript write it, and the variant that behave writes.
package cucumber

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var errNoFeatures = errors.New("it is not a list of Cucumber features")

// Read reads a report of one run, or several that were joined into one list.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{json: scan.NewJSON(r)}
	var features, others int
	for range d.json.Array() {
		isFeature := d.readFeature()
		if isFeature {
			features++
		} else {
			others++
		}
	}

	if err := d.json.Close(); err != nil {
		if features == 0 && !errors.Is(err, scan.ErrTruncated) {
			return result.Report{}, fmt.Errorf("%w: %w", scan.ErrForeign, err)
		}
		return result.Report{}, err
	}
	if others > 0 && features == 0 {
		return result.Report{}, fmt.Errorf("%w: %w", scan.ErrForeign, errNoFeatures)
	}

	if others > 0 {
		d.Fail("", fmt.Sprintf("%d of the report's items are not features", others), "")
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

// readFeature reads an item of the report, and reports whether it is a feature.
func (d *reader) readFeature() bool {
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
			d.readElements(&f)
		}
	}

	hasHeading := f.keyword != "" && f.file() != ""
	if len(f.scenarios) == 0 && !hasHeading {
		return false
	}
	d.addFeature(&f)
	return true
}

func (d *reader) readElements(f *feature) {
	for range d.json.Array() {
		var e element
		if !d.json.Decode(&e) {
			return
		}
		f.add(&e)
		d.json.LimitCount(d.Len() + len(f.scenarios) + len(f.errors))
	}
}

// addFeature names and records a feature's scenarios, which had to wait for its name and file.
func (d *reader) addFeature(f *feature) {
	f.finish()
	file := f.file()
	for i, s := range f.scenarios {
		r := s.Result
		r.Scope = file
		r.File = file
		r.Tags = tagNames(f.tags, s.tags)
		if f.name != "" {
			r.Path = slices.Insert(r.Path, 0, f.name)
		}

		if i > 0 && s.isRetryOf(f.scenarios[i-1]) {
			r.Ordinal = f.scenarios[i-1].Ordinal
			d.Retry(r)
		} else {
			d.Add(r) // The rows of an outline share its name.
		}

		if s.started {
			d.unstarted = 0
		} else {
			d.unstarted++
		}
	}

	for _, e := range f.errors {
		d.Fail(file, e.Message, e.Detail)
	}
}

// checkFailFast looks for the only trace of --fail-fast: after a failure, nothing more was started.
func (d *reader) checkFailFast() {
	lastStarted := len(d.Results) - d.unstarted - 1
	if d.unstarted == 0 || lastStarted < 0 {
		return
	}
	if d.Results[lastStarted].Fails() {
		d.Fail("", fmt.Sprintf("%d of the scenarios never ran, after one had failed", d.unstarted), "")
	}
}
