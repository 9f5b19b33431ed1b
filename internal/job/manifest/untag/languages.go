package untag

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A cutFinder returns the cuts that would each take a tag off a test. It gets the tag's name without the "@".
type cutFinder func(text, name string) []cut

// A language knows the forms in which its runners' tags are written.
type language struct {
	findCuts cutFinder
	// endsInString reports whether a text may end inside a string of several lines, where a test's source is only data.
	endsInString func(text string) bool
}

// cuts returns the cuts for a tag, some of which may be in strings. The zero language finds none.
func (l language) cuts(text, tag string) []cut {
	if l.findCuts == nil {
		return nil
	}
	return l.findCuts(text, strings.TrimPrefix(tag, "@"))
}

// isInString reports whether a cut is in a string of several lines, and so must not be made.
func (l language) isInString(text string, c cut) bool { return l.endsInString(text[:c.from]) }

const (
	junitTag   = `@(?:org\.junit\.jupiter\.api\.)?Tag\("@?([^"\\\n]+)"\)`
	pytestMark = `@pytest\.mark\.(\w+)\b(?:\((?:[\w=, ]|` + literal + `)*\))?`
)

// languages holds each language by the endings of its files.
var languages = sync.OnceValue(func() map[string]language {
	isSame := func(written, name string) bool { return written == name }
	jvm := language{findCuts: annotationCuts(junitTag, isSame), endsInString: hasUnclosed(`"""`)}
	script := language{findCuts: javaScriptCuts(), endsInString: endsInTemplate}
	return map[string]language{
		".java": jvm, ".kt": jvm,
		".js": script, ".jsx": script, ".mjs": script, ".cjs": script,
		".ts": script, ".tsx": script, ".mts": script, ".cts": script,
		".py": {findCuts: annotationCuts(pytestMark, spells), endsInString: hasUnclosed(`"""`, `'''`)},
		".rb": {findCuts: rspecCuts(), endsInString: endsInHeredoc},
		".go": {findCuts: goSubtestCuts(), endsInString: hasUnclosed("`")},
	}
})

// spells reports whether an identifier, which cannot hold a hyphen, stands for a tag's name.
func spells(identifier, name string) bool {
	return identifier == name || strings.ReplaceAll(identifier, "_", "-") == name
}

// hasUnclosed returns a test of whether a text has an odd number of any of these quotes.
func hasUnclosed(quotes ...string) func(text string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(quotes, func(quote string) bool { return strings.Count(text, quote)%2 == 1 })
	}
}

// endsInTemplate reports whether JavaScript ends in a template literal that began on an earlier line.
// The last line does not count, since a cut in a title can be inside that line's own backticks.
func endsInTemplate(text string) bool {
	wholeLines := text[:strings.LastIndexByte(text, '\n')+1]
	return hasUnclosed("`")(strings.ReplaceAll(wholeLines, "\\`", ""))
}

var heredocStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<<[~-]?['"]?([A-Za-z_]\w*)`) })

// endsInHeredoc reports whether Ruby ends in a here document.
func endsInHeredoc(text string) bool {
	terminator := "" // of the here document that is open
	for line := range strings.Lines(text) {
		if terminator == "" {
			if match := heredocStart().FindStringSubmatch(line); match != nil {
				terminator = match[1]
			}
		} else if strings.TrimSpace(line) == terminator {
			terminator = ""
		}
	}
	return terminator != ""
}

// goSubtestCuts finds tags in the titles of Go's subtests.
func goSubtestCuts() cutFinder {
	const titleGroup = 1
	call := regexp.MustCompile(lineStart + `t\.Run\(("[^"\\\n]*"),`)

	return func(text, name string) []cut {
		var cuts []cut
		for _, match := range call.FindAllStringSubmatchIndex(text, -1) {
			found := cutFromTitle(text, group(match, titleGroup), name)
			cuts = append(cuts, withDeclaration(group(match, 0).in(text), found)...)
		}
		return cuts
	}
}

// These are the groups of the pattern for a test's call in JavaScript, such as
//
//	test('pays', { timeout: 5, tag: ['@a', '@b'] }, ...
const (
	jsTitleGroup    = iota + 1 // 'pays'
	jsBeforeGroup              // { timeout: 5,
	jsPropertyGroup            // tag: ['@a', '@b']
	jsAfterGroup               // },
)

// javaScriptCuts finds tags in titles, and in the tag or tags among the options that Playwright and Vitest take after one.
func javaScriptCuts() cutFinder {
	const (
		otherOptions = `(?:\w+\s*:\s*(?:` + literal + `|[\w.]+)\s*,\s*)*`
		tags         = `(?:` + literal + `|\[\s*(?:` + literal + `\s*,\s*)*(?:` + literal + `\s*)?\])`
		options      = `\s*(\{\s*` + otherOptions + `)(tags?\s*:\s*` + tags + `)\s*(,?\s*\}\s*,|,)`
	)
	call := regexp.MustCompile(
		lineStart + `(?:test|it|describe|suite|context)(?:\.\w+)*\(\s*(` + literal + `)\s*,(?:` + options + `)?`)
	quoted := regexp.MustCompile(literal)

	return func(text, name string) []cut {
		var cuts []cut
		for _, match := range call.FindAllStringSubmatchIndex(text, -1) {
			found := cutFromTitle(text, group(match, jsTitleGroup), name)

			property := group(match, jsPropertyGroup)
			values := quoted.FindAllStringIndex(property.in(text), -1)
			for _, valueMatch := range values {
				value := group(valueMatch, 0).shifted(property.from)
				tag := text[value.from+1 : value.to-1]
				if strings.TrimPrefix(tag, "@") != name {
					continue
				}
				if len(values) > 1 {
					found = append(found, cutItem(text, value))
				} else {
					found = append(found, cutTagOption(text, match))
				}
			}
			cuts = append(cuts, withDeclaration(group(match, 0).in(text), found)...)
		}
		return cuts
	}
}

// cutTagOption returns the cut that takes the whole option for tags out of a call in JavaScript.
// If there is no other option, the braces go too.
func cutTagOption(text string, match []int) cut {
	before := group(match, jsBeforeGroup)
	after := group(match, jsAfterGroup)
	closingBrace := strings.IndexByte(after.in(text), '}')

	isOnlyOption := closingBrace >= 0 && strings.TrimSpace(before.in(text)) == "{"
	if isOnlyOption {
		return cutItem(text, span{from: before.from, to: after.from + closingBrace + 1})
	}
	return cutItem(text, group(match, jsPropertyGroup))
}

// rspecCuts finds tags in titles, and in metadata that are symbols or simple pairs.
func rspecCuts() cutFinder {
	const (
		method = `(?:RSpec\.)?(?:describe|context|feature|it|specify|example|scenario)`
		datum  = `(?::\w+|:` + literal + `|\w+:[ \t]+(?:` + literal + `|:?\w+))`

		titleGroup    = 1 // It is empty where a class stands in for the title.
		metadataGroup = 2
	)
	call := regexp.MustCompile(
		lineStart + method + `[ (]\s*(?:(` + literal + `)|[A-Z][\w:]*)((?:,\s*` + datum + `)*)(?:\s*\)|[ \t]+do\b)`)
	eachDatum := regexp.MustCompile(datum)

	return func(text, name string) []cut {
		var cuts []cut
		for _, match := range call.FindAllStringSubmatchIndex(text, -1) {
			var found []cut
			if title := group(match, titleGroup); title.in(text) != "" {
				found = cutFromTitle(text, title, name)
			}

			metadata := group(match, metadataGroup)
			for _, datumMatch := range eachDatum.FindAllStringIndex(metadata.in(text), -1) {
				item := group(datumMatch, 0).shifted(metadata.from)
				if spells(rspecTagName(item.in(text)), name) {
					found = append(found, cutItem(text, item))
				}
			}
			cuts = append(cuts, withDeclaration(group(match, 0).in(text), found)...)
		}
		return cuts
	}
}

var rubyPunctuation = strings.NewReplacer(" ", "", ":", "", `'`, "", `"`, "")

// rspecTagName returns the name that an item of metadata stands for:
// "slow" for :slow and for slow: true, and "flake_12" for flake: 12.
func rspecTagName(datum string) string {
	datum = strings.TrimSuffix(datum, ": true")
	datum = strings.Replace(datum, ": ", "_", 1)
	return rubyPunctuation.Replace(datum)
}
