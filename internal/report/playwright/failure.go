package playwright

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A thrown is an error of an attempt or of the run. In an attempt's list of
// errors there is only a message, which holds a code frame and the stack too.
type thrown struct {
	Message string `json:"message"`
	Stack   string `json:"stack"`
	Value   string `json:"value"` // if what was thrown is no Error
}

var (
	// frameLine matches a line of a code frame. Its groups are the mark of the line that threw, and the code.
	frameLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([> ]) +\d+ \|(.*)`) })

	crash = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)worker process exited unexpectedly|not found in the worker process|unknown test\(s\) in worker`)
	})
	sharedTimeout = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`"(?:before|after)All" hook timeout|exceeded in (?:before|after)All hook|Worker teardown timeout`)
	})
)

// failure returns the error as a failure, whose message ends where the code frame or else the stack begins.
func (e thrown) failure() result.Failure {
	text := result.Failure{Message: scan.Clip(cmp.Or(e.Message, e.Value)), Detail: scan.Clip(e.Stack)}.Text()

	message, _, _ := strings.Cut(text, "\n    at ")
	frame := frameLine().FindStringIndex(text)
	if frame != nil {
		message = text[:frame[0]]
	}
	return result.Failure{Message: strings.TrimSpace(message), Detail: scan.Clip(text), QuotesSource: frame != nil}
}

// meaningBeyondTest says what a failure means if Playwright only booked it to the test that was near.
func meaningBeyondTest(f result.Failure) string {
	switch {
	case crash().MatchString(f.Message):
		return "lost its worker process"
	case sharedTimeout().MatchString(f.Message), f.QuotesSource && thrownInSharedHook(f.Detail):
		return "failed in a shared hook"
	}
	return ""
}

// thrownInSharedHook reports whether a code frame shows the line that threw to
// be in beforeAll or afterAll, of which the report has no other trace. It goes
// by indentation, and so sees only hooks that open within the frame.
func thrownInSharedHook(text string) bool {
	const markGroup, codeGroup = 1, 2
	lines := frameLine().FindAllStringSubmatch(text, -1)
	threw := slices.IndexFunc(lines, func(line []string) bool { return line[markGroup] == ">" })

	// Going up from the line that threw, each line with less indentation opens a block around it.
	leastIndent := math.MaxInt
	for _, line := range slices.Backward(lines[:threw+1]) {
		code := strings.TrimLeft(line[codeGroup], " \t")
		indent := len(line[codeGroup]) - len(code)
		if code == "" || indent >= leastIndent {
			continue
		}
		if strings.Contains(code, ".beforeAll(") || strings.Contains(code, ".afterAll(") {
			return true
		}
		leastIndent = indent
	}
	return false
}
