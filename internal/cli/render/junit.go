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

// These types are the elements of a JUnit report, in the dialect that Surefire writes for retries.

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
	report := junitReport{root: xmlSuites{Name: junit.OwnRoot}, suites: map[suiteKey]*xmlSuite{}, lane: v.Lane}
	for _, reason := range v.Reasons {
		hasOwnCase := reason.Result != nil && reason.Result.Outcome == result.Failed
		if !hasOwnCase {
			report.addReason(reason)
		}
	}

	ruleOf := map[*result.Result]*rule.Rule{}
	for _, q := range v.Quarantined {
		ruleOf[q.Result] = q.Rule
	}
	for _, r := range v.Results {
		report.addResult(r, ruleOf[r])
	}
	return report.write(w)
}

// A junitReport sorts cases into suites, in the order in which they come, and counts them.
type junitReport struct {
	root   xmlSuites
	suites map[suiteKey]*xmlSuite
	lane   result.Lane
}

// A suiteKey is what the cases of one suite share. The separator is what joins the titles in their names.
type suiteKey struct{ scope, project, label, separator string }

// addReason adds a reason that is no test's failure, as a case with an error.
func (j *junitReport) addReason(reason gate.Reason) {
	problem := &xmlProblem{Message: reason.Message, Text: strings.TrimSpace(reason.Detail + "\n" + reason.Advice)}
	c := xmlCase{Name: reason.Message, Class: "sickbay." + string(reason.Kind), Error: problem}
	j.add(suiteKey{scope: junit.OwnErrors}, c)
}

// addResult adds a result. Its rule is nil unless it is quarantined.
func (j *junitReport) addResult(r *result.Result, q *rule.Rule) {
	test := r.Test
	if test.Style == result.StyleSpace { // titles joined by spaces could not be told apart again
		test.Style = result.StyleArrow
	}
	key := suiteKey{scope: r.Scope, project: r.Project, label: r.Label, separator: test.Style.Separator()}
	j.add(key, newCase(test.Name(), r, q))
}

func (j *junitReport) add(key suiteKey, c xmlCase) {
	suite := j.suites[key]
	if suite == nil {
		suite = j.newSuite(key)
		j.suites[key] = suite
		j.root.Suites = append(j.root.Suites, suite)
	}

	suite.Cases = append(suite.Cases, c)
	suite.count(c)
	j.root.count(c)
}

func (j *junitReport) newSuite(key suiteKey) *xmlSuite {
	properties := []xmlProperty{{Name: junit.OwnSeparator, Value: key.separator}}
	if j.lane != "" {
		properties = append(properties, xmlProperty{Name: "sickbay.lane", Value: string(j.lane)})
	}

	// Most viewers show no properties, and take cases of one name in suites of one name for the same.
	name := key.scope
	if key.label != "" {
		name += " in " + key.label
		properties = append(properties, xmlProperty{Name: junit.OwnLabel, Value: key.label})
	}
	return &xmlSuite{Name: name, Project: key.project, Properties: &xmlProperties{All: properties}}
}

func (j *junitReport) write(w io.Writer) error {
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}

	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(j.root); err != nil {
		return err
	}

	_, err := io.WriteString(w, "\n")
	return err
}

func (n *xmlCounts) count(c xmlCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

// newCase returns the case of a result. Its rule is nil unless it is quarantined.
func newCase(name string, r *result.Result, q *rule.Rule) xmlCase {
	c := xmlCase{
		Name:       name,
		Class:      r.Scope,
		File:       r.File,
		Line:       r.Line,
		Time:       strconv.FormatFloat(r.Duration().Seconds(), 'f', 3, 64),
		Properties: caseProperties(r, q),
	}

	problems := failedAttempts(r)
	excused := r.Outcome == result.Failed && q != nil
	switch {
	case excused && r.BySubtests:
		c.Skipped = &xmlProblem{Message: result.MutedNote}
		c.Output = problems[0].Text
	case excused:
		c.Skipped = &xmlProblem{
			Message: result.MutedNote + ": " + problems[0].Message,
			Text:    joinFailures(r.Failures(), result.Failure.Account),
		}
		c.Output = joinFailures(r.Failures(), result.Failure.Text)
	case r.Outcome == result.Failed:
		c.Failure = problems[0]
		c.Reruns = problems[1:]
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

// failedAttempts returns a problem for each attempt that failed. It returns at least an empty one, since some formats say
// that a test was retried, and keep nothing of the attempt.
func failedAttempts(r *result.Result) []*xmlProblem {
	var problems []*xmlProblem
	for _, attempt := range r.Attempts {
		if attempt.Outcome == result.Failed {
			text := joinFailures(attempt.Failures, result.Failure.Text)
			problems = append(problems, &xmlProblem{Message: firstLine(attempt.Failures), Text: text})
		}
	}
	if problems == nil {
		return []*xmlProblem{{}}
	}
	return problems
}

// caseProperties returns a result's tags, and the terms of its rule if it has one. It returns nil if there are neither.
func caseProperties(r *result.Result, q *rule.Rule) *xmlProperties {
	var all []xmlProperty
	for _, tag := range r.Tags {
		all = append(all, xmlProperty{Name: "tag", Value: tag})
	}
	if q != nil {
		all = append(all,
			xmlProperty{Name: "sickbay.outcome", Value: r.Outcome.String()},
			xmlProperty{Name: "sickbay.owner", Value: q.Owner},
			xmlProperty{Name: "sickbay.issue", Value: q.Issue},
			xmlProperty{Name: "sickbay.expiresOn", Value: expiry(q)},
			xmlProperty{Name: "sickbay.rule", Value: q.Source},
		)
	}

	if all == nil {
		return nil
	}
	return &xmlProperties{All: all}
}

// firstLine returns the first line of the first failure.
func firstLine(failures []result.Failure) string {
	if len(failures) == 0 {
		return ""
	}
	line, _, _ := strings.Cut(cmp.Or(failures[0].Message, failures[0].Detail), "\n")
	return line
}
