// Package trx reads the reports of VSTest, Microsoft.Testing.Platform and the
// older MSTest runner. Their sections come in any order and refer to each
// other, so results are named and judged only when the document has ended.
package trx

import (
	"io"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// Read reads a report whose root is TestRun.
func Read(r io.Reader) (result.Report, error) {
	d := &reader{xml: scan.NewXML(r), definitions: map[string]definition{}}
	var executions []*execution
	d.xml.Root()
	for section := range d.xml.Children() {
		switch section {
		case "Results":
			executions = d.appendExecutions(executions)
		case "TestDefinitions":
			d.readDefinitions()
		case "ResultSummary":
			d.readSummary()
		}
	}

	if err := d.xml.Close(); err != nil {
		return result.Report{}, err
	}
	for _, e := range executions {
		d.add(e)
	}
	d.checkSummary()
	if d.Len() > scan.MaxTests {
		return result.Report{}, scan.ErrTooMany
	}
	return d.Report, nil
}

type reader struct {
	result.Builder
	xml *scan.XML

	definitions    map[string]definition // by test ID
	summary        summary
	executionCount int // executions at every level
	failed         int // those of them that failed
}
