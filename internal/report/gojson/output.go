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

// maxUnfinishedLine is how much of a line is held back while its end is awaited.
const maxUnfinishedLine = scan.MaxText / 16

// addOutput takes in an output event.
func (r *run) addOutput(e Line) {
	line := e.Output
	t := r.open[e.Test]
	if t != nil {
		// A long line comes in several events.
		line = t.unfinishedLine + line
		t.unfinishedLine = ""
		if !strings.HasSuffix(line, "\n") && len(line) < maxUnfinishedLine {
			t.unfinishedLine = line
			return
		}
	}

	if e.Test == "" {
		isSummary := r.readSummaryLine(strings.TrimRight(line, "\r\n"))
		if isSummary {
			return
		}
	}
	if IsFrame(line) {
		return
	}
	if strings.HasPrefix(line, "ok  \t"+r.unit.Name+"\t") {
		r.lastHeard = e.Test
	}
	r.watchForDeath(e.Test, line)

	if t == nil {
		t = r.onlyRunningTest()
	}
	if t == nil {
		r.output.Add(line)
		if r.afterTests {
			r.addTeardownLine(line)
		}
		return
	}

	t.output.Add(line)
	t.ranSuite = t.ranSuite || isGinkgoLine(line)
	if place := logPlace(line); place != "" {
		t.remarks = r.appendRemark(t.remarks, place, line)
	}
}

// onlyRunningTest returns the one top-level test that is running, or nil. Output that is booked to
// no test is that test's: once a test has run inner ones, its own output comes without its name.
func (r *run) onlyRunningTest() *test {
	if len(r.running) != 1 || r.afterTests {
		return nil
	}
	for t := range r.running {
		return t
	}
	return nil
}

// Bounds on what is kept of a chatty run. Past them, a doubt is no longer settled in the run's favour.
const (
	maxRemarks    = 1000 // of one test
	maxRemarkKeys = 1_000_000

	maxVoices        = 20_000
	maxHarmlessLines = 50   // of one voice
	maxHarmlessBytes = 1000 // of one line
)

// keepHarmless keeps a line that came with no failure of its test.
func (r *run) keepHarmless(voice result.LogSource, line string) {
	lines, known := r.unit.Harmless[voice]
	hasRoom := len(lines) < maxHarmlessLines && (known || len(r.unit.Harmless) < maxVoices)
	if hasRoom && len(line) <= maxHarmlessBytes {
		r.unit.Harmless[voice] = append(lines, line)
	}
}

// appendRemark adds a line to a list of remarks, unless the list has one with the same key, or is full.
func (r *run) appendRemark(remarks []result.Remark, place, line string) []result.Remark {
	key := remarkKey(place, line)
	if len(r.unit.RemarkKeys) < maxRemarkKeys {
		r.unit.RemarkKeys[key] = true
	}

	hasKey := func(remark result.Remark) bool { return remark.Key == key }
	if len(remarks) > maxRemarks || slices.ContainsFunc(remarks, hasKey) {
		return remarks
	}
	if len(remarks) == maxRemarks {
		// This one has no key, so no other run can explain it away.
		return append(remarks, result.Remark{Text: "more output than can be compared"})
	}
	return append(remarks, result.Remark{Key: key, Place: place, Text: scan.Clip(line)})
}

var seed = maphash.MakeSeed()

// remarkKey hashes a line without its words that hold a digit: times, ports and IDs differ from run to run.
func remarkKey(place, line string) uint64 {
	sum := maphash.String(seed, place)
	for word := range strings.FieldsSeq(line) {
		if !strings.ContainsAny(word, "0123456789") {
			sum = sum*31 + maphash.String(seed, word)
		}
	}
	return sum
}

// readSummaryLine reads the lines that the testing package and the go command print
// about a whole package, and reports whether line is one.
func (r *run) readSummaryLine(line string) bool {
	if seed, shuffled := strings.CutPrefix(line, "-test.shuffle "); shuffled {
		r.unit.Ordering.Seed = seed
		r.unit.Ordering.Replay = "-shuffle=" + seed
		return true
	}

	switch {
	case line == "PASS" || line == "FAIL":
		r.afterTests = true
		r.printedPass = line == "PASS"
		// The process got this far, so whatever looked like its end was not.
		r.death = nil
		r.signal = ""
	case strings.HasPrefix(line, "FAIL\t"+r.unit.Name):
		r.summaryFails = true
	case strings.HasPrefix(line, "ok  \t"):
		r.cached = strings.Contains(line, "\t(cached)")
		r.summaryFails = false // An earlier FAIL came from a go command that a test or TestMain ran.
	default:
		return line == "exit status 1" || strings.HasPrefix(line, "coverage: ")
	}
	return true
}

var troubleWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)\b(err(ors?)?|fail\w*|fatal|panic\w*|leak\w*|races?|could ?n.t|can ?n?.t|unable|below|exit status)\b`)
})

// addTeardownLine takes in what TestMain prints after the tests. If one of them has
// failed, words are the only trace of a teardown that failed too.
func (r *run) addTeardownLine(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	// Mild lines may fill only half of the list, which leaves room for words of trouble.
	count := len(r.teardownRemarks)
	mild := !troubleWords().MatchString(line)
	if mild && count >= maxRemarks/2 {
		return
	}

	r.teardownRemarks = r.appendRemark(r.teardownRemarks, "", line)
	if len(r.teardownRemarks) > count {
		added := &r.teardownRemarks[count]
		added.Mild = mild
		r.keepHarmless(result.LogSource{}, added.Text)
	}
}
