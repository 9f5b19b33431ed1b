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

// checkRemarks blocks on output that the clean runs lack. It may have been a second flaky failure, or one that comes
// with the quarantined test whether that passes or not. It returns false if one more clean run might explain all of it.
func (u *unit) checkRemarks(matches *rule.Matches) (settled bool) {
	spoken := map[result.LogSource]int{}
	for _, m := range u.remarks {
		spoken[m.LogSource()]++
	}
	settled = true
	for _, m := range u.remarks {
		if u.isRepeated(m) || m.By != nil && matches.Covers(m.By) {
			continue
		}
		// If no clean run said as much from that place, one of the lines is more than a change of words.
		saidAsMuch := func(clean *result.Unit) bool { return len(clean.Harmless[m.LogSource()]) >= spoken[m.LogSource()] }
		mayBeRandom := m.Key != 0 && slices.ContainsFunc(u.clean, saidAsMuch)
		switch {
		case mayBeRandom && u.differsOnlyAtRandom(m):
		case mayBeRandom && len(u.clean) < maxCleanRuns:
			settled = false
		case m.By == nil:
			u.fail("trouble was reported after the tests had ended, but not in the clean run", m.Text)
			return true
		default:
			u.fail(m.By.Name()+" may have failed too: it reported this, and the clean run did not", m.Text)
			return true
		}
	}
	return settled
}

// isRepeated reports whether a clean run made a remark too.
func (u *unit) isRepeated(m result.Remark) bool {
	isSame := func(line string) bool { return slices.EqualFunc(strings.Fields(m.Text), strings.Fields(line), u.alike) }
	return slices.ContainsFunc(u.clean, func(clean *result.Unit) bool {
		return clean.RemarkKeys[m.Key] && (len(u.without) == 0 || slices.ContainsFunc(clean.Harmless[m.LogSource()], isSame))
	})
}

// differsOnlyAtRandom reports whether a remark differs from the lines of two clean runs only where those differ from each other.
func (u *unit) differsOnlyAtRandom(m result.Remark) bool {
	first := u.clean[0].Harmless[m.LogSource()]
	for _, later := range u.clean[1:] {
		for i, line := range later.Harmless[m.LogSource()] {
			if i < len(first) && u.fitsBoth(strings.Fields(m.Text), strings.Fields(first[i]), strings.Fields(line)) {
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

func (u *unit) keepsCommonWords(line, a, b []string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] && (i >= len(line) || !u.alike(line[i], a[i])) {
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
	if len(u.without) > 0 {
		return a == b || timeWord.MatchString(a) && timeWord.MatchString(b)
	}
	const digits = "0123456789"
	return a == b || strings.ContainsAny(a, digits) && strings.ContainsAny(b, digits)
}

func reversed(words []string) []string {
	words = slices.Clone(words)
	slices.Reverse(words)
	return words
}
