package web

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// byteOrderMark starts an export, since Excel garbles accents without it.
const byteOrderMark = "\ufeff"

var csvHeadings = []string{
	"id", "name", "scope", "executions", "passed", "failed", "flaky", "failureRate",
	"status", "lastFailed", "health", "owners", "labels",
}

// exportFailing sends all the rows of the list of failing tests, as the query filters and sorts them.
func exportFailing(v *visit) error {
	table, err := readFailingTable(v)
	if err != nil {
		return err
	}

	escapedSuite := strings.ReplaceAll(url.QueryEscape(v.Suite.ID), "+", "%20")
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''"+escapedSuite+"-failing.csv")

	// Writing fails only if the browser has gone, and then there is nobody to tell.
	_, _ = io.WriteString(v.w, byteOrderMark)
	out := csv.NewWriter(v.w)
	_ = out.Write(csvHeadings)
	for _, row := range table.rows {
		_ = out.Write(row.csvRecord())
	}
	out.Flush()
	return nil
}

// csvRecord returns a cell for each of csvHeadings.
func (r failingRow) csvRecord() []string {
	return []string{
		r.ID,
		spreadsheetText(r.Name),
		spreadsheetText(r.Scope),
		strconv.Itoa(r.Executions),
		strconv.Itoa(r.Passed),
		strconv.Itoa(r.Failed),
		strconv.Itoa(r.Flaky),
		fmt.Sprintf("%.6f", r.FailureRate),
		r.Status,
		r.LastFailed.Format(time.RFC3339),
		string(r.Health),
		spreadsheetText(strings.Join(r.Owners, " ")),
		spreadsheetText(strings.Join(r.Labels, " ")),
	}
}

// formulaStart matches where a spreadsheet would start a formula. In many locales, a semicolon starts a cell too.
var formulaStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[-=+@＝＋－＠])`)
})

// spreadsheetText puts an apostrophe before anything in a user's text that a spreadsheet would run as a formula.
func spreadsheetText(text string) string {
	return formulaStart().ReplaceAllString(legible(text), "$1'$2")
}
