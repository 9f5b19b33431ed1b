package untag

import (
	"regexp"
	"strings"
)

// annotationCuts returns a finder of cuts for annotations that start a line, or follow only others on it.
// The pattern's one group is the tag's name as it is written, and standsFor tells whether that is the name sought.
func annotationCuts(pattern string, standsFor func(written, name string) bool) cutFinder {
	annotation := regexp.MustCompile(pattern + `[ \t]*(?:\r?\n[ \t]*)?`)
	onlyAnnotations := regexp.MustCompile(lineStart + `(?:@[\w.]+(?:\([^()\n]*\))?[ \t]+)*$`)
	// Code must follow, and not a comment on the annotation, or the rest of a list that it is in.
	startsCode := regexp.MustCompile(`^[@A-Za-z]`)

	return func(text, name string) []cut {
		var cuts []cut
		for _, match := range annotation.FindAllStringSubmatchIndex(text, -1) {
			found := group(match, 0)
			if !standsFor(group(match, 1).in(text), name) {
				continue
			}
			startOfLine := strings.LastIndexByte(text[:found.from], '\n') + 1
			before := text[startOfLine:found.from]
			if !onlyAnnotations.MatchString(before) || !startsCode.MatchString(text[found.to:]) {
				continue
			}

			removed := found
			lineStays := strings.Contains(before, "@")
			if lineStays { // So must its end. The space before the annotation goes instead.
				removed.from = startOfLine + len(strings.TrimRight(before, space))
				removed.to = len(strings.TrimRight(text[:found.to], space))
			}
			cuts = append(cuts, cut{span: removed, declaration: annotatedLines(text, found.from)})
		}
		return cuts
	}
}

// annotatedLines returns the lines of annotations around an offset, up to and including the line that they annotate.
func annotatedLines(text string, offset int) string {
	lines := strings.SplitAfter(text, "\n")
	first := strings.Count(text[:offset], "\n")
	last := first
	for first > 0 && hasOnlyAnnotations(lines[first-1]) {
		first--
	}
	for last+1 < len(lines) && hasOnlyAnnotations(lines[last]) {
		last++
	}
	return strings.Join(lines[first:last+1], "")
}

// hasOnlyAnnotations reports whether a line starts with an annotation, and does not end like a declaration.
func hasOnlyAnnotations(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "@") && !strings.ContainsAny(line[len(line)-1:], "{};")
}
