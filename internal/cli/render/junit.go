package render

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/report/junit"
)

type xmlCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type xmlSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	xmlCounts
	Suites []*xmlSuite `xml:"testsuite"`
}

type xmlSuite struct {
	Name    string `xml:"name,attr"`
	Project string `xml:"hostname,attr,omitempty"` // where Playwright has it
	xmlCounts
	Properties *xmlProperties `xml:"properties"`
	Cases      []xmlCase      `xml:"testcase"`
}

type xmlCase struct {
	Name       string         `xml:"name,attr"`
	Class      string         `xml:"classname,attr"`
	File       string         `xml:"file,attr,omitempty"`
	Line       int32          `xml:"line,attr,omitempty"`
	Time       string         `xml:"time,attr,omitempty"`
	Properties *xmlProperties `xml:"properties"`
	Failure    *xmlProblem    `xml:"failure"`
	Error      *xmlProblem    `xml:"error"`
	Skipped    *xmlProblem    `xml:"skipped"`
	Reruns     []*xmlProblem  `xml:"rerunFailure"`
	Flakes     []*xmlProblem  `xml:"flakyFailure"`
	Output     string         `xml:"system-out,omitempty"`
}

type xmlProblem struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type xmlProperties struct {
	All []xmlProperty `xml:"property"`
}

type xmlProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// JUnit writes one report that has a failure or an error exactly if the verdict
// does not pass. An excused failure is a skip that says what really happened.
func JUnit(w io.Writer, v gate.Verdict) error {
	rules := map[*result.Result]*rule.Rule{}
	for _, q := range v.Quarantined {
		rules[q.Result] = q.Rule
	}
	root := xmlSuites{Name: junit.OwnRoot}
	type key struct{ scope, project, separator string }
	suites := map[key]*xmlSuite{}
	add := func(k key, c xmlCase) {
		if suites[k] == nil {
			suites[k] = &xmlSuite{Name: k.scope, Project: k.project, Properties: &xmlProperties{[]xmlProperty{{junit.OwnSeparator, k.separator}}}}
			if v.Lane != "" {
				suites[k].Properties.All = append(suites[k].Properties.All, xmlProperty{"sickbay.lane", string(v.Lane)})
			}
			root.Suites = append(root.Suites, suites[k])
		}
		suites[k].Cases = append(suites[k].Cases, c)
		suites[k].count(c)
		root.count(c)
	}
	for _, reason := range v.Reasons {
		if reason.Result == nil || reason.Result.Outcome != result.Failed {
			problem := &xmlProblem{reason.Message, strings.TrimSpace(reason.Detail + "\n" + reason.Advice)}
			add(key{scope: junit.OwnErrors}, xmlCase{Name: reason.Message, Class: "sickbay." + string(reason.Kind), Error: problem})
		}
	}
	for _, r := range v.Results {
		test := r.Test
		if test.Style == result.StyleSpace { // titles joined by spaces could not be told apart again
			test.Style = result.StyleArrow
		}
		add(key{r.Scope, r.Project, test.Style.Separator()}, newCase(test.Name(), r, rules[r]))
	}

	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	e := xml.NewEncoder(w)
	e.Indent("", "  ")
	if err := e.Encode(root); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (n *xmlCounts) count(c xmlCase) {
	switch n.Tests++; {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func newCase(name string, r *result.Result, q *rule.Rule) xmlCase {
	c := xmlCase{
		Name: name, Class: r.Scope, File: r.File, Line: r.Line,
		Time: strconv.FormatFloat(r.Duration().Seconds(), 'f', 3, 64), Properties: properties(r, q),
	}
	var problems []*xmlProblem
	for _, a := range r.Attempts {
		if a.Outcome == result.Failed {
			problems = append(problems, &xmlProblem{firstLine(a.Failures), describe(a.Failures, result.Failure.Text)})
		}
	}
	if problems == nil { // some formats say that a test was retried, and keep nothing of it
		problems = []*xmlProblem{{}}
	}
	switch {
	case r.Outcome == result.Failed && q != nil && r.BySubtests:
		c.Skipped, c.Output = &xmlProblem{Message: result.MutedNote}, problems[0].Text
	case r.Outcome == result.Failed && q != nil:
		c.Skipped = &xmlProblem{result.MutedNote + ": " + problems[0].Message, describe(r.Failures(), result.Failure.Account)}
		c.Output = describe(r.Failures(), result.Failure.Text)
	case r.Outcome == result.Failed:
		c.Failure, c.Reruns = problems[0], problems[1:]
	case r.Outcome == result.Flaky:
		c.Flakes = problems
	case r.Outcome == result.Skipped:
		c.Skipped = &xmlProblem{}
	}
	for _, path := range r.Attachments() {
		c.Output += "\n[[ATTACHMENT|" + path + "]]"
	}
	return c
}

func properties(r *result.Result, q *rule.Rule) *xmlProperties {
	var all []xmlProperty
	for _, tag := range r.Tags {
		all = append(all, xmlProperty{"tag", tag})
	}
	if q != nil {
		all = append(all,
			xmlProperty{"sickbay.outcome", r.Outcome.String()}, xmlProperty{"sickbay.owner", q.Owner},
			xmlProperty{"sickbay.issue", q.Issue}, xmlProperty{"sickbay.expiresOn", expiry(q)}, xmlProperty{"sickbay.rule", q.Source})
	}
	if all == nil {
		return nil
	}
	return &xmlProperties{all}
}

func firstLine(failures []result.Failure) string {
	if len(failures) == 0 {
		return ""
	}
	line, _, _ := strings.Cut(cmp.Or(failures[0].Message, failures[0].Detail), "\n")
	return line
}

// describe joins what is said of each failure.
func describe(failures []result.Failure, text func(result.Failure) string) string {
	var all []string
	for _, f := range failures {
		all = append(all, text(f))
	}
	return strings.Join(all, "\n\n")
}
