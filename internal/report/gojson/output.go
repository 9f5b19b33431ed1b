package gojson

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// print takes in an output event.
func (r *run) print(e Line) {
	line := e.Output
	t := r.open[e.Test]
	if t != nil { // a long line comes in several events
		if line, t.partial = t.partial+line, ""; !strings.HasSuffix(line, "\n") && len(line) < scan.MaxText/16 {
			t.partial = line
			return
		}
	}
	if e.Test == "" && r.summary(strings.TrimRight(line, "\r\n")) || IsFrame(line) {
		return
	}
	if strings.HasPrefix(line, "ok  \t"+r.unit.Name+"\t") {
		r.lastHeard = e.Test
	}
	r.watchForDeath(e.Test, line)
	if t == nil {
		t = r.host()
	}
	if t == nil {
		r.output.Add(line)
		if r.afterTests {
			r.teardown(line)
		}
		return
	}
	t.output.Add(line)
	t.ranSuite = t.ranSuite || isOfGinkgo(line)
	if place := logPlace(line); place != "" {
		r.remark(&t.remarks, place, line)
	}
}

// host returns the one top-level test that is running, or nil. Once a test has run
// inner ones, its own output is booked to no test.
func (r *run) host() (only *test) {
	if len(r.running) != 1 || r.afterTests {
		return nil
	}
	for t := range r.running {
		only = t
	}
	return only
}

// Bounds on what is kept of a chatty run. Past them, a doubt is no longer settled in the run's favour.
const (
	maxRemarks = 1000 // of one test
	maxSaid    = 1_000_000

	maxVoices        = 20_000
	maxHarmlessLines = 50   // of one voice
	maxHarmlessBytes = 1000 // of one line
)

// keepHarmless keeps a line that came with no failure of its test.
func (r *run) keepHarmless(voice result.Voice, line string) {
	lines, known := r.unit.Harmless[voice]
	hasRoom := len(lines) < maxHarmlessLines && (known || len(r.unit.Harmless) < maxVoices)
	if hasRoom && len(line) <= maxHarmlessBytes {
		r.unit.Harmless[voice] = append(lines, line)
	}
}

// remark adds a line to a list, unless the list has the like of it.
func (r *run) remark(to *[]result.Remark, place, line string) {
	key := gist(place, line)
	if len(r.unit.Said) < maxSaid {
		r.unit.Said[key] = true
	}
	switch n := len(*to); {
	case n > maxRemarks || slices.ContainsFunc(*to, func(m result.Remark) bool { return m.Key == key }):
	case n == maxRemarks:
		*to = append(*to, result.Remark{Text: "more output than can be compared"})
	default:
		*to = append(*to, result.Remark{Key: key, Place: place, Text: scan.Clip(line)})
	}
}

var seed = maphash.MakeSeed()

// gist hashes a line without its words that hold a digit: times, ports and IDs differ from run to run.
func gist(place, line string) uint64 {
	sum := maphash.String(seed, place)
	for word := range strings.FieldsSeq(line) {
		if !strings.ContainsAny(word, "0123456789") {
			sum = sum*31 + maphash.String(seed, word)
		}
	}
	return sum
}

// summary reads the lines that the testing package and the go command print
// about a whole package, and reports whether line is one.
func (r *run) summary(line string) bool {
	switch seed, shuffled := strings.CutPrefix(line, "-test.shuffle "); {
	case shuffled:
		r.unit.Ordering.Seed, r.unit.Ordering.Replay = seed, "-shuffle="+seed
	case line == "PASS" || line == "FAIL":
		r.afterTests, r.death, r.signal = true, nil, ""
		r.saidPass = line == "PASS"
	case strings.HasPrefix(line, "FAIL\t"+r.unit.Name):
		r.saidFail = true
	case strings.HasPrefix(line, "ok  \t"):
		r.cached = strings.Contains(line, "\t(cached)")
		r.saidFail = false // that was the output of a go command which a test or TestMain ran
	default:
		return line == "exit status 1" || strings.HasPrefix(line, "coverage: ")
	}
	return true
}

var troubleWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(err(ors?)?|fail\w*|fatal|panic\w*|leak\w*|races?|could ?n.t|can ?n?.t|unable|below|exit status)\b`)
})

// teardown takes in what TestMain prints after the tests. If one of them has
// failed, words are the only trace of a teardown that failed too.
func (r *run) teardown(line string) {
	known := len(r.trouble)
	mild := !troubleWords().MatchString(line)
	if strings.TrimSpace(line) == "" || mild && known >= maxRemarks/2 { // which leaves room for words of trouble
		return
	}
	r.remark(&r.trouble, "", line)
	if len(r.trouble) > known {
		r.trouble[known].Mild = mild
		r.keepHarmless(result.Voice{}, r.trouble[known].Text)
	}
}

// logPlace returns the "file.go:12" that starts a line from t.Log or t.Error, or "".
func logPlace(line string) string {
	text := strings.TrimLeft(line, " \t")
	place, _, labelled := strings.Cut(strings.TrimRight(text, "\r\n")+" ", ": ") // which a stack's lines are not
	_, number, ok := strings.Cut(place, ".go:")
	if !labelled || !ok || len(text) == len(line) || scan.Count(number) == 0 {
		return ""
	}
	return place
}

// IsLog reports whether a line starts a message from t.Log or t.Error.
func IsLog(line string) bool { return logPlace(line) != "" }

var frames = []string{
	"=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "=== ATTR ", "=== ARTIFACTS ",
	"--- PASS: ", "--- FAIL: ", "--- SKIP: ",
}

// IsFrame reports whether a line only says that a test starts, goes on or ends.
func IsFrame(line string) bool {
	line = strings.TrimLeft(line, " ")
	for _, frame := range frames {
		if strings.HasPrefix(line, frame) {
			return true
		}
	}
	return false
}

// WithoutFrames returns a test's output without the lines that IsFrame accepts.
func WithoutFrames(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if !IsFrame(line) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// MarkParent marks a failed test as having a failed subtest. Its output remains
// a possible failure of its own only if some came from t.Log or t.Error.
func MarkParent(r *result.Result) {
	r.BySubtests = true
	for i, a := range r.Attempts {
		if !Logged(a.Failures) {
			r.Attempts[i].Failures = nil
		}
	}
}

// Logged reports whether some of a test's output came from t.Log or t.Error.
func Logged(failures []result.Failure) bool {
	for _, f := range failures {
		for line := range strings.Lines(" " + f.Detail) { // its first line lost its indent
			if IsLog(line) {
				return true
			}
		}
	}
	return false
}
