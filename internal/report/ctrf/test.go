package ctrf

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A test is an item of tests, as written.
type test struct {
	attempt `json:",inline"` // the last one

	Name      string      `json:"name"`
	Suite     any         `json:"suite"` // a list of titles; in drafts, one string
	File      string      `json:"filePath"`
	Line      scan.Number `json:"line"`
	Browser   string      `json:"browser"`
	Tags      []string    `json:"tags"`
	RawStatus string      `json:"rawStatus"`

	Flaky    bool      `json:"flaky"`
	Retries  int       `json:"retries"`
	Attempts []attempt `json:"retryAttempts"`
}

type attempt struct {
	Status  string      `json:"status"`
	Millis  scan.Number `json:"duration"`
	Message string      `json:"message"`
	Trace   string      `json:"trace"`
}

func (t *test) result() *result.Result {
	r := &result.Result{File: t.File, Line: t.Line.Line(), Attempts: append(t.earlierAttempts(), t.toAttempt())}
	r.Outcome = result.Retried(r.Attempts)
	if t.Flaky && r.Outcome == result.Passed {
		r.Outcome = result.Flaky
	}
	for _, tag := range t.Tags {
		r.Tags = append(r.Tags, result.Tag(tag))
	}
	t.identify(r)
	return r
}

// earlierAttempts returns the attempts before the last. Where none is listed, they are known only to have failed.
func (t *test) earlierAttempts() []result.Attempt {
	listed := t.Attempts
	// Some producers list the last attempt too.
	n := len(listed)
	listsLast := n > 0 && n > t.Retries && listed[n-1].Status == t.Status
	if listsLast {
		listed = listed[:n-1]
	}

	var attempts []result.Attempt
	for _, a := range listed {
		attempts = append(attempts, a.toAttempt())
	}
	if len(attempts) > 0 || t.skipped() {
		return attempts
	}

	// The zero value of an attempt is a failed one.
	if t.Retries > 0 {
		return make([]result.Attempt, min(t.Retries, scan.MaxRetries))
	}
	if t.Flaky && t.Status == "passed" {
		return make([]result.Attempt, 1)
	}
	return nil
}

// identify fills in which test r belongs to.
func (t *test) identify(r *result.Result) {
	r.Scope = t.File
	r.Project = t.Browser

	// Producers start the suite with the file, and Playwright's puts the project before that.
	groups := titles(t.Suite)
	switch slices.IndexFunc(groups, t.isFile) {
	case 0:
		groups = groups[1:]
	case 1:
		r.Project = groups[0]
		groups = groups[2:]
	}

	// The producer for Jest gives the full title as the name.
	title, isFullTitle := strings.CutPrefix(t.Name, strings.Join(groups, " ")+" ")
	r.Path = slices.Concat(groups, []string{title})
	if isFullTitle {
		r.Style = result.StyleSpace
	}
}

func (t *test) isFile(title string) bool {
	return path.Ext(title) != "" && strings.HasSuffix(t.File, title)
}

// titles returns the titles in a test's suite, in either of its forms, without the empty ones.
func titles(suite any) (all []string) {
	switch suite := suite.(type) {
	case string:
		all = strings.Split(suite, " > ")
	case []any:
		for _, title := range suite {
			all = append(all, fmt.Sprint(title))
		}
	}
	return slices.DeleteFunc(all, func(title string) bool { return title == "" })
}

// The format has no place for errors outside tests, so producers pass on the tests that their runners invent or blame.
var (
	hookName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:before|after) (?:all|each)" hook`)
	})
	outsideMessage = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)worker process exited unexpectedly|"(?:before|after)All" hook timeout|Test suite failed to run`)
	})
)

// errorOutsideTest says what went wrong besides the test's own code, if anything did.
func (t *test) errorOutsideTest(r *result.Result) string {
	switch {
	case t.RawStatus == "interrupted":
		return "was interrupted"
	case r.Fails() && (hookName().MatchString(t.Name) || outsideMessage().MatchString(t.Message)):
		return "stands for a failure outside tests"
	}
	return ""
}

func (a attempt) skipped() bool { return a.Status == "skipped" || a.Status == "pending" }

func (a attempt) toAttempt() result.Attempt {
	converted := result.Attempt{Outcome: result.Failed, Duration: a.Millis.Of(time.Millisecond)}
	switch {
	case a.Status == "passed":
		converted.Outcome = result.Passed
	case a.skipped():
		converted.Outcome = result.Skipped
	default: // The status "other" fails too, since nothing says that it is harmless.
		converted.Failures = []result.Failure{a.failure()}
	}
	return converted
}

// quotedLine matches the mark that pytest and JavaScript's code frames put on the line that threw.
var quotedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:>   | *> +\d+ \|)`) })

func (a attempt) failure() result.Failure {
	if a.Message == "" && a.Trace == "" {
		return result.Failure{Message: fmt.Sprintf("status: %.40q", a.Status)}
	}
	f := result.Failure{Message: scan.Clip(a.Message), Detail: scan.Clip(a.Trace)}
	f.QuotesSource = quotedLine().MatchString(f.Detail)
	if f.QuotesSource {
		f.Message = scan.Clip(f.Message + pytestErrorLines(f.Detail))
	}
	return f
}

// pytestErrorLines returns the lines of a pytest trace that state the error, which its producer leaves out of the message.
func pytestErrorLines(trace string) string {
	var b strings.Builder
	for line := range strings.Lines(trace) {
		if text, ok := strings.CutPrefix(line, "E   "); ok {
			b.WriteString("\n" + strings.TrimSpace(text))
		}
	}
	return b.String()
}
