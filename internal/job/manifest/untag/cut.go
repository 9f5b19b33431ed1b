package untag

import (
	"regexp"
	"strings"
)

// A cut is bytes that can be deleted to take a tag off a test.
type cut struct {
	from, to int
	title    bool
	// declaration is the text in which the test's other tags would be.
	declaration string
}

const (
	space = " \t\r\n"
	// lineStart keeps a form from matching in a comment, or in the middle of something else.
	lineStart = `(?m)^\x{FEFF}?[ \t]*`
	// literal is a string on one line, with no code inside it.
	literal = `(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n#]|#+[^{"\\\n#]|\\.)*"|` + "`[^`\\\\\\n$]*`)"
)

// item returns the cut that takes text[from:to] out of a list that has other items, with one comma.
func item(text string, from, to int) cut {
	before, after := strings.TrimRight(text[:from], space), strings.TrimLeft(text[to:], space)
	switch rest, hasComma := strings.CutPrefix(after, ","); {
	case !hasComma:
		return cut{from: len(strings.TrimSuffix(before, ",")), to: to}
	case len(before) < from:
		return cut{from: len(before), to: len(text) - len(rest)}
	default:
		return cut{from: from, to: len(text) - len(strings.TrimLeft(rest, " \t"))}
	}
}

// inTitle returns the cut that takes "@name" out of the literal text[from:to], if that leaves a title of its own.
func inTitle(text string, from, to int, name string) []cut {
	title, word := text[from+1:to-1], "@"+name
	at := strings.Index(" "+title+" ", " "+word+" ")
	if at < 0 || strings.TrimSpace(title) == word || strings.HasSuffix(title[:at], `\ `) {
		return nil
	}
	at = max(at-1, 0) // with the space before it, or else the one after
	rest := title[:at] + title[at+len(word)+1:]
	for _, quote := range []string{`'`, `"`, "`"} {
		if strings.Contains(text, quote+rest+quote) { // two tests of one title would be refused, or confused
			return nil
		}
	}
	return []cut{{from: from + 1 + at, to: from + 1 + at + len(word) + 1, title: true}}
}

// within gives cuts their declaration.
func within(declaration string, cuts []cut) []cut {
	for i := range cuts {
		cuts[i].declaration = declaration
	}
	return cuts
}

// annotations returns a finder of cuts for annotations that start a line, or follow only others on it.
// The pattern's one group is the tag's name.
func annotations(pattern string, is func(written, name string) bool) func(text, name string) []cut {
	form := regexp.MustCompile(lineStart + `(?:@[\w.]+(?:\([^()\n]*\))?[ \t]+)*$`)
	annotation := regexp.MustCompile(pattern + `[ \t]*(?:\r?\n[ \t]*)?`)
	next := regexp.MustCompile(`^[@A-Za-z]`) // and not a comment on it, or the rest of a list that it is in
	return func(text, name string) (cuts []cut) {
		for _, m := range annotation.FindAllStringSubmatchIndex(text, -1) {
			from, to := m[0], m[1]
			lead := text[strings.LastIndexByte(text[:from], '\n')+1 : from]
			if !is(text[m[2]:m[3]], name) || !form.MatchString(lead) || !next.MatchString(text[to:]) {
				continue
			}
			if strings.Contains(lead, "@") { // the line stays, and so must its end
				from, to = from-len(lead)+len(strings.TrimRight(lead, space)), len(strings.TrimRight(text[:to], space))
			}
			cuts = append(cuts, cut{from: from, to: to, declaration: stack(text, m[0])})
		}
		return cuts
	}
}

// stack returns the lines of annotations around an offset, up to what they annotate.
func stack(text string, at int) string {
	lines := strings.SplitAfter(text, "\n")
	goesOn := func(i int) bool {
		line := strings.TrimSpace(lines[i])
		return strings.HasPrefix(line, "@") && !strings.ContainsAny(line[len(line)-1:], "{};")
	}
	first := strings.Count(text[:at], "\n")
	last := first
	for first > 0 && goesOn(first-1) {
		first--
	}
	for last+1 < len(lines) && goesOn(last) {
		last++
	}
	return strings.Join(lines[first:last+1], "")
}
