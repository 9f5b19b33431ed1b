package source

import (
	"strings"

	"sickbay/internal/core/lazy"
	"sickbay/internal/core/result"
)

// A hunk is the lines of a file that a change put in.
// A hunk that only took lines out has a count of 0, and lies just after the line from.
type hunk struct{ from, count int }

// numberedLines holds a file's lines by their numbers, which start at 1. The line at 0 is empty.
type numberedLines []string

func splitLines(text string) numberedLines {
	return strings.Split("\n"+text, "\n")
}

// harmlessLine matches comments, imports and closing brackets.
// They come with most new tests, and seldom change what the other tests do.
var harmlessLine = lazy.Regexp(`^\s*(//|#|/?\*|(import|from|require|require_relative)\b|` +
	`([\w.]+ )?"[\w./-]+"\s*$|([)\]};]+|end)\s*$)`)

// testsTouchedBy returns the tests of one file that its hunks fall in.
//
// All the file's tests are touched by a change to code outside any test, since they may share that code, and by a change
// that falls in none of them. A test whose place is not known may be anywhere, so any change touches it.
func testsTouchedBy(hunks []hunk, text string, declarations []declaration) []*result.Result {
	sharedLines, changedTests := splitLines(text).sortChanges(hunks, declarations)
	touchesAll := len(sharedLines) > 0 || len(changedTests) == 0

	var touched []*result.Result
	for _, declared := range declarations {
		if touchesAll || declared.line == 0 || changedTests[declared.line] {
			touched = append(touched, declared.test)
		}
	}
	return touched
}

// sortChanges returns the numbers of the lines of code that some hunks change outside any test,
// and the tests that they change, each by the line at which it is declared.
func (l numberedLines) sortChanges(hunks []hunk, declarations []declaration) (sharedLines []int, changedTests map[int]bool) {
	changed := l.changedBy(hunks)

	inSomeTest := map[int]bool{}
	changedTests = map[int]bool{}
	for _, declared := range declarations {
		if declared.line <= 0 || declared.line >= len(l) {
			continue
		}
		first, last := l.extentOfTest(declared.line)
		for number := first; number <= last; number++ {
			inSomeTest[number] = true
			if changed[number] {
				changedTests[declared.line] = true
			}
		}
	}

	for number := range changed {
		if !inSomeTest[number] && !harmlessLine().MatchString(l[number]) {
			sharedLines = append(sharedLines, number)
		}
	}
	return sharedLines, changedTests
}

// changedBy returns the numbers of the lines that some hunks change, without the blank lines.
func (l numberedLines) changedBy(hunks []hunk) map[int]bool {
	changed := map[int]bool{}
	for _, h := range hunks {
		count := h.count
		if count == 0 {
			count = 2 // What was taken out belonged with the line before it, or with the line after.
		}
		for number := h.from; number < min(h.from+count, len(l)); number++ {
			if l.code(number) != "" {
				changed[number] = true
			}
		}
	}
	return changed
}

// extentOfTest returns the first and last lines of the test that is declared at a line, with its decorators.
// It goes by indentation, which serves for every language.
func (l numberedLines) extentOfTest(declared int) (first, last int) {
	first = declared
	for l.isDecorator(first - 1) {
		first--
	}

	// Some runners give the line of a test's first decorator. The lines down to its function then have the same indent.
	inDecorators := l.isDecorator(declared)
	ownIndent := l.indent(declared)
	for next := declared + 1; next < len(l); next++ {
		if l.continuesBlock(next, ownIndent) {
			continue
		}
		if !inDecorators || l.indent(next) != ownIndent {
			return first, next - 1
		}
		inDecorators = l.isDecorator(next)
	}
	return first, len(l) - 1
}

// continuesBlock reports whether a line belongs to a block that began at some indent:
// it is blank, or is indented further, or is a bracket or an "end" at that indent.
func (l numberedLines) continuesBlock(number, blockIndent int) bool {
	code := l.code(number)
	if code == "" || l.indent(number) > blockIndent {
		return true
	}
	isBracketOrEnd := code == "end" || strings.ContainsAny(code[:1], ")]{}")
	return l.indent(number) == blockIndent && isBracketOrEnd
}

// code returns a line without the space around it.
func (l numberedLines) code(number int) string {
	return strings.TrimSpace(l[number])
}

// indent returns the number of spaces and tabs that a line starts with.
func (l numberedLines) indent(number int) int {
	return len(l[number]) - len(strings.TrimLeft(l[number], " \t"))
}

func (l numberedLines) isDecorator(number int) bool {
	return strings.HasPrefix(l.code(number), "@")
}
