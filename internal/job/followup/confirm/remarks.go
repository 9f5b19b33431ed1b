package confirm

import (
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// maxCleanRuns bounds the clean runs that are made to learn which words of a remark are random.
const maxCleanRuns = 3

// checkRemarks blocks on output that the clean runs lack. That may have been a second flaky failure, or one that comes
// with the quarantined test whether that passes or not. It reports whether one more clean run might explain all of it.
func (u *unit) checkRemarks(matches *rule.Matches) (needsAnotherRun bool) {
	countBySource := map[result.LogSource]int{}
	for _, remark := range u.remarks {
		countBySource[remark.LogSource()]++
	}

	for _, remark := range u.remarks {
		byQuarantinedTest := remark.By != nil && matches.Covers(remark.By)
		if byQuarantinedTest || u.isRepeated(remark) {
			continue
		}
		mayBeRandom := u.mayHaveRandomWords(remark, countBySource[remark.LogSource()])
		if mayBeRandom && u.differsOnlyAtRandom(remark) {
			continue
		}
		if !mayBeRandom || len(u.cleanRuns) >= maxCleanRuns {
			u.failOnRemark(remark)
			return false
		}
		needsAnotherRun = true
	}
	return needsAnotherRun
}

func (u *unit) failOnRemark(remark result.Remark) {
	if remark.By == nil {
		u.fail("trouble was reported after the tests had ended, but not in the clean run", remark.Text)
	} else {
		u.fail(remark.By.Name()+" may have failed too: it reported this, and the clean run did not", remark.Text)
	}
}

// mayHaveRandomWords reports whether a remark, one of so many from its source, could be a harmless line in other words.
// If no clean run logged as many lines from that source, one of them is more than a change of words.
func (u *unit) mayHaveRandomWords(remark result.Remark, count int) bool {
	loggedAsMany := func(clean *result.Unit) bool { return len(clean.Harmless[remark.LogSource()]) >= count }
	explicable := remark.Key != 0
	return explicable && slices.ContainsFunc(u.cleanRuns, loggedAsMany)
}

// isRepeated reports whether a clean run made a remark too.
// A key passes over numbers, so where tests were left out, the line is also compared word by word.
func (u *unit) isRepeated(remark result.Remark) bool {
	isSame := func(line string) bool {
		return slices.EqualFunc(strings.Fields(remark.Text), strings.Fields(line), u.alike)
	}
	for _, clean := range u.cleanRuns {
		if !clean.RemarkKeys[remark.Key] {
			continue
		}
		if len(u.without) == 0 || slices.ContainsFunc(clean.Harmless[remark.LogSource()], isSame) {
			return true
		}
	}
	return false
}

// differsOnlyAtRandom reports whether a remark differs from the lines of two clean runs only where those differ themselves.
func (u *unit) differsOnlyAtRandom(remark result.Remark) bool {
	words := strings.Fields(remark.Text)
	firstLines := u.cleanRuns[0].Harmless[remark.LogSource()]
	for _, later := range u.cleanRuns[1:] {
		laterLines := later.Harmless[remark.LogSource()]
		for i := range min(len(firstLines), len(laterLines)) {
			if u.fitsBoth(words, strings.Fields(firstLines[i]), strings.Fields(laterLines[i])) {
				return true
			}
		}
	}
	return false
}

// fitsBoth reports whether a line has all the words that two others have in common, in the same places.
func (u *unit) fitsBoth(line, a, b []string) bool {
	if len(a) == len(b) && len(line) != len(a) {
		return false
	}
	// Where the number of words varies, some of them keep their distance from the start, and others from the end.
	return u.keepsCommonWords(line, a, b) && u.keepsCommonWords(reversed(line), reversed(a), reversed(b))
}

// keepsCommonWords reports whether a line has each word that a and b have at the same distance from their start.
func (u *unit) keepsCommonWords(line, a, b []string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			continue
		}
		if i >= len(line) || !u.alike(line[i], a[i]) {
			return false
		}
	}
	return true
}

// timeWord matches a date, a time of day or a duration.
var timeWord = regexp.MustCompile(`\d\d:\d\d:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d(ns|µs|us|ms|s)\b`)

// alike reports whether two words are equal, or both hold a digit, as times, ports and IDs do. Where the clean
// runs lack a test, a number may count what that test leaves behind, so only times are passed over.
func (u *unit) alike(a, b string) bool {
	if a == b {
		return true
	}
	if len(u.without) > 0 {
		return timeWord.MatchString(a) && timeWord.MatchString(b)
	}
	const digits = "0123456789"
	return strings.ContainsAny(a, digits) && strings.ContainsAny(b, digits)
}

func reversed(words []string) []string {
	words = slices.Clone(words)
	slices.Reverse(words)
	return words
}
