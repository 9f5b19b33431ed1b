package ctrf

import (
	"cmp"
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
	r := &result.Result{File: t.File, Line: t.Line.Line(), Attempts: append(t.earlier(), t.judge())}
	if r.Outcome = result.Retried(r.Attempts); t.Flaky && r.Outcome == result.Passed {
		r.Outcome = result.Flaky
	}
	for _, tag := range t.Tags {
		r.Tags = append(r.Tags, result.Tag(tag))
	}
	t.identify(r)
	return r
}

// earlier returns the attempts before the last. Where none is listed, they are known only to have failed.
func (t *test) earlier() (all []result.Attempt) {
	listed := t.Attempts
	if n := len(listed); n > t.Retries && n > 0 && listed[n-1].Status == t.Status {
		listed = listed[:n-1] // some producers list the last attempt too
	}
	for _, a := range listed {
		all = append(all, a.judge())
	}
	switch {
	case len(all) > 0 || t.skipped():
		return all
	case t.Retries > 0:
		return make([]result.Attempt, min(t.Retries, scan.MaxRetries))
	case t.Flaky && t.Status == "passed":
		return make([]result.Attempt, 1)
	}
	return nil
}

func (t *test) identify(r *result.Result) {
	groups := titles(t.Suite)
	r.Scope, r.Project = t.File, t.Browser
	// Producers start the suite with the file, and Playwright's puts the project before that.
	if i := slices.IndexFunc(groups, t.isFile); i == 0 || i == 1 {
		r.Project, groups = cmp.Or(strings.Join(groups[:i], ""), t.Browser), groups[i+1:]
	}
	// The one for Jest gives the full title as the name.
	title, full := strings.CutPrefix(t.Name, strings.Join(groups, " ")+" ")
	if r.Path = slices.Concat(groups, []string{title}); full {
		r.Style = result.StyleSpace
	}
}

func (t *test) isFile(title string) bool {
	return path.Ext(title) != "" && strings.HasSuffix(t.File, title)
}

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
	hookName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:before|after) (?:all|each)" hook`) })
	notOwn   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)worker process exited unexpectedly|"(?:before|after)All" hook timeout|Test suite failed to run`)
	})
)

// trouble says what went wrong besides the test's own code, if anything did.
func (t *test) trouble(r *result.Result) string {
	switch {
	case t.RawStatus == "interrupted":
		return "was interrupted"
	case r.Fails() && (hookName().MatchString(t.Name) || notOwn().MatchString(t.Message)):
		return "stands for a failure outside tests"
	}
	return ""
}

func (a attempt) skipped() bool { return a.Status == "skipped" || a.Status == "pending" }

func (a attempt) judge() result.Attempt {
	judged := result.Attempt{Outcome: result.Failed, Duration: a.Millis.Of(time.Millisecond)}
	switch {
	case a.Status == "passed":
		judged.Outcome = result.Passed
	case a.skipped():
		judged.Outcome = result.Skipped
	default: // "other" too, since nothing says that it is harmless
		judged.Failures = []result.Failure{a.failure()}
	}
	return judged
}

// quotedLine matches the mark that pytest and JavaScript's code frames put on the line that threw.
var quotedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:>   | *> +\d+ \|)`) })

func (a attempt) failure() result.Failure {
	if a.Message == "" && a.Trace == "" {
		return result.Failure{Message: fmt.Sprintf("status: %.40q", a.Status)}
	}
	f := result.Failure{Message: scan.Clip(a.Message), Detail: scan.Clip(a.Trace)}
	if f.QuotesSource = quotedLine().MatchString(f.Detail); f.QuotesSource {
		f.Message = scan.Clip(f.Message + raised(f.Detail))
	}
	return f
}

// raised returns the lines of a pytest trace that state the error, which its producer leaves out of the message.
func raised(trace string) string {
	var b strings.Builder
	for line := range strings.Lines(trace) {
		if text, ok := strings.CutPrefix(line, "E   "); ok {
			b.WriteString("\n" + strings.TrimSpace(text))
		}
	}
	return b.String()
}
