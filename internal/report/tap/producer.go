package tap

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/report/scan"
)

// A producer holds what comments and keys give away of the tool that wrote a stream.
type producer struct {
	node    bool   // node:test
	tape    bool   // its points are assertions, and a comment names each test
	heading string // the last comment at the top level
	claimed int    // failures, by the closing comments
}

var (
	// lateError matches the comments that are the only trace of a failure outside tests.
	lateError = sync.OnceValue(func() *regexp.Regexp {
		const (
			fromNode = `(?:Error|Warning): .*(?:generated asynchronous activity|coverage does not meet threshold)`
			fromPerl = `Looks like your test exited with`
		)
		return regexp.MustCompile(`^(?:` + fromNode + `|` + fromPerl + `)`)
	})
	perlSummary = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Looks like you failed (\d+) tests? of`) })
	batsTiming  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` in (\d+ms)( # .*)?$`) })
)

// perlMostFailures is where the exit code of Test::More stops counting.
const perlMostFailures = 254

// readComment reads a line that started with "#". It may tell of an error, sum up the stream, or explain a failure.
func (d *reader) readComment(indent int, text string) {
	if lateError().MatchString(text) {
		d.Fail("", "the runner reported an error outside tests", scan.Clip(text))
	}
	if indent == 0 {
		d.readSummary(text)
		d.heading = text
	}

	changesSubject := strings.HasPrefix(text, "Subtest") || isCounter(text, "tests")
	if changesSubject {
		d.last = nil
	} else if d.last != nil {
		d.last.addToLog(text)
	}
}

// readSummary reads a comment that may be one of those that close a stream.
func (d *reader) readSummary(text string) {
	switch {
	case isCounter(text, "pass"):
		d.tape = strings.HasPrefix(text, "pass  ") // only tape lines up its numbers
	case isCounter(text, "fail") && isCounter(d.heading, "pass"):
		d.claimed = int(scan.Count(text[len("fail"):]))
		isMocha := !d.tape && !d.node && d.open[0].plans == 0 // Mocha has the plan last of all.
		d.CountsFailures = isMocha
	}
	// Test::More counts the failed points of the top level, which need not be as many as the failed tests.
	if m := perlSummary().FindStringSubmatch(text); m != nil {
		d.claimed = int(scan.Count(m[1]))
		d.FailureCodes = []int{min(d.claimed, perlMostFailures)}
	}
}

// isCounter reports whether a comment is a name and a number, such as "pass 12".
func isCounter(text, name string) bool {
	count, ok := strings.CutPrefix(text, name+" ")
	return ok && isNumber(strings.TrimSpace(count))
}

// moveBatsTimings rewrites the " in 12ms" that Bats can append to titles as a
// directive. A title may end so by chance, but not every title.
func moveBatsTimings(points []*point) {
	for _, p := range points {
		if batsTiming().MatchString(p.text) {
			continue
		}
		isFailedHook := !p.ok && inventedTitle().MatchString(p.text) // Bats does not time those.
		if !isFailedHook {
			return
		}
	}
	for _, p := range points {
		p.text = batsTiming().ReplaceAllString(p.text, " # time=$1$2")
	}
}

// checkSummary uses the closing comments as an alarm.
func (d *reader) checkSummary() {
	if d.claimed > d.notOK {
		d.Fail("", fmt.Sprintf("the report counts more failed tests than it shows, by %d", d.claimed-d.notOK), "")
	}
}
