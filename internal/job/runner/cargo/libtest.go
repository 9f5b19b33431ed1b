package cargo

import (
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// testsFailed is the exit code of libtest, Rust's own harness, when a test has failed. Cargo passes it on.
const testsFailed = 101

// The lines of libtest. It prints them in pieces, between which a test's own output may come, so each pattern is one piece.
var (
	announcement = regexp.MustCompile(`(?m)^running (\d+) tests?\b`)
	summary      = regexp.MustCompile(`\. (\d+) passed; (\d+) failed; (\d+) ignored;`)
	progress     = regexp.MustCompile(`test (\S+|\S.*? - .*?\(line \d+\))(?: - [a-z ]+?)? +\.\.\. (ok|FAILED|ignored)?`)
	listed       = regexp.MustCompile(`(?m)^(.+): (?:test|benchmark)$`)
	outputTitle  = regexp.MustCompile(`(?m)^---- (.+) stdout ----$`)
	panicked     = regexp.MustCompile(`(?s)panicked at [^\n]*:\n(.*?)(?:\n(?:note: run with|stack backtrace:)|\n\n|$)`)
)

const failuresTitle = "\nfailures:\n"

// A transcript is what libtest printed for one test binary, or for one crate's doctests.
type transcript struct {
	// started means that libtest announced its tests, and cutShort that it then did not sum them up.
	started, cutShort bool
	// total, failed and ignored are the counts of the summary.
	total, failed, ignored int

	// seen holds the tests that have a line of progress. There may be none, or those of a harness that a test has started.
	seen []progressLine
	// failedNames and outputs come from the report at the end, which no test can disturb.
	failedNames []string
	outputs     map[string]string
}

// A progressLine is a test's name, and its outcome in libtest's word if that was on the same line.
type progressLine struct{ name, word string }

func announcesTests(output string) bool { return announcement.MatchString(output) }

// readTranscript reads a harness's standard output. With several, it may hold one run after another, as rustdoc's does.
func readTranscript(output string, several bool) transcript {
	output = result.Plain(output)
	t := transcript{outputs: map[string]string{}}
	for {
		start := announcement.FindStringSubmatchIndex(output)
		if start == nil {
			return t
		}
		t.started = true
		announced := int(scan.Count(output[start[2]:start[3]]))
		output = output[start[1]:]

		end := summaryOf(output, several)
		if end == nil || !t.addSummary(announced, summary.FindStringSubmatch(output[end[0]:end[1]])) {
			t.cutShort = true
			t.addProgress(output)
			return t
		}
		t.addProgress(output[:end[0]])
		t.addFailures(output[:end[0]])
		output = output[end[1]:]
		if !several {
			return t
		}
	}
}

// summaryOf returns where the summary is of the run whose announcement came just before some output, or nil.
// A test may have printed a whole run of its own, so a binary's is the last, and rustdoc's is the first that closes no other.
func summaryOf(output string, several bool) []int {
	summaries := summary.FindAllStringIndex(output, -1)
	if !several && len(summaries) > 0 {
		return summaries[len(summaries)-1]
	}
	for closed, place := range summaries {
		if opened := len(announcement.FindAllStringIndex(output[:place[0]], -1)); opened <= closed {
			return place
		}
	}
	return nil
}

// addSummary takes in a summary's counts, and reports whether they account for all the tests that were announced.
func (t *transcript) addSummary(announced int, counts []string) bool {
	passed, failed, ignored := int(scan.Count(counts[1])), int(scan.Count(counts[2])), int(scan.Count(counts[3]))
	t.total += announced
	t.failed += failed
	t.ignored += ignored
	return passed+failed+ignored == announced
}

func (t *transcript) addProgress(output string) {
	for _, parts := range progress.FindAllStringSubmatch(output, -1) {
		t.seen = append(t.seen, progressLine{name: parts[1], word: parts[2]})
	}
}

// addFailures reads the report of failures: each one's output under a title, and then the list of their names.
func (t *transcript) addFailures(run string) {
	listAt := strings.LastIndex(run, failuresTitle)
	if listAt < 0 || t.failed == len(t.failedNames) {
		return
	}
	var names []string
	for line := range strings.Lines(run[listAt:]) {
		if name, isItem := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "    "); isItem {
			names = append(names, name)
		}
	}
	t.failedNames = append(t.failedNames, names...)

	titles := outputTitle.FindAllStringSubmatchIndex(run[:listAt], -1)
	titles = slices.DeleteFunc(titles, func(title []int) bool { return !slices.Contains(names, run[title[2]:title[3]]) })
	end := listAt
	for _, title := range slices.Backward(titles) {
		name := run[title[2]:title[3]]
		t.outputs[name] = run[title[1]:end] + t.outputs[name]
		end = title[0]
	}
}

// namesSeen returns the names in the lines of progress: all of them, and those of the ignored tests.
func (t transcript) namesSeen() (all, ignored []string) {
	for _, line := range t.seen {
		all = append(all, line.name)
		if line.word == "ignored" {
			ignored = append(ignored, line.name)
		}
	}
	return all, ignored
}

// accountsFor reports whether some names, and those of the ignored tests among them, are what the summary has counted.
func (t transcript) accountsFor(all, ignored []string) bool {
	isUnknown := func(name string) bool { return !slices.Contains(all, name) }
	countsAgree := len(all) == t.total && len(ignored) == t.ignored && len(t.failedNames) == t.failed
	return countsAgree && !slices.ContainsFunc(t.failedNames, isUnknown)
}

// failureOf returns what a failed test printed, with the words of its last panic as the message.
func (t transcript) failureOf(name string) result.Failure {
	output := strings.TrimSpace(t.outputs[name])
	message := output[strings.LastIndex(output, "\n")+1:]
	if panics := panicked.FindAllStringSubmatch(output, -1); panics != nil {
		message = panics[len(panics)-1][1]
	}
	return result.Failure{Message: scan.Clip(message), Detail: scan.Clip(output)}
}

// readListing returns the names that --list has printed.
func readListing(output string) []string {
	var names []string
	for _, parts := range listed.FindAllStringSubmatch(output, -1) {
		names = append(names, parts[1])
	}
	return names
}
