package untag

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A language knows the forms in which its runners' tags are written.
type language struct {
	cuts func(text, name string) []cut
	// quoted reports whether a text may end inside a string of several lines, where a test's source is only data.
	quoted func(text string) bool
}

// languages are by files' endings.
var languages = sync.OnceValue(func() map[string]language {
	junit := language{annotations(`@(?:org\.junit\.jupiter\.api\.)?Tag\("@?([^"\\\n]+)"\)`, func(a, b string) bool { return a == b }), unclosed(`"""`)}
	all := map[string]language{
		".java": junit, ".kt": junit,
		".py": {annotations(`@pytest\.mark\.(\w+)\b(?:\((?:[\w=, ]|`+literal+`)*\))?`, spells), unclosed(`"""`, `'''`)},
		".rb": {rspec(), inHeredoc()},
		".go": {subtests(), unclosed("`")},
	}
	script := language{javaScript(), func(text string) bool {
		// A cut in a title can be inside that line's own backticks.
		return unclosed("`")(strings.ReplaceAll(text[:strings.LastIndexByte(text, '\n')+1], "\\`", ""))
	}}
	for ending := range strings.FieldsSeq(".js .jsx .mjs .cjs .ts .tsx .mts .cts") {
		all[ending] = script
	}
	return all
})

// spells reports whether an identifier, which cannot hold a hyphen, stands for a tag's name.
func spells(identifier, name string) bool {
	return identifier == name || strings.ReplaceAll(identifier, "_", "-") == name
}

func unclosed(quotes ...string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(quotes, func(quote string) bool { return strings.Count(text, quote)%2 == 1 })
	}
}

func inHeredoc() func(string) bool {
	opening := regexp.MustCompile(`<<[~-]?['"]?([A-Za-z_]\w*)`)
	return func(text string) bool {
		var end string
		for line := range strings.Lines(text) {
			if m := opening.FindStringSubmatch(line); end == "" && m != nil {
				end = m[1]
			} else if strings.TrimSpace(line) == end {
				end = ""
			}
		}
		return end != ""
	}
}

// subtests knows the titles of Go's.
func subtests() func(text, name string) []cut {
	call := regexp.MustCompile(lineStart + `t\.Run\(("[^"\\\n]*"),`)
	return func(text, name string) (cuts []cut) {
		for _, m := range call.FindAllStringSubmatchIndex(text, -1) {
			cuts = append(cuts, within(text[m[0]:m[1]], inTitle(text, m[2], m[3], name))...)
		}
		return cuts
	}
}

// javaScript knows titles, and the tag or tags among the options that Playwright and Vitest take after one.
func javaScript() func(text, name string) []cut {
	const (
		others = `(?:\w+\s*:\s*(?:` + literal + `|[\w.]+)\s*,\s*)*`
		tags   = `(?:` + literal + `|\[\s*(?:` + literal + `\s*,\s*)*(?:` + literal + `\s*)?\])`
	)
	call := regexp.MustCompile(lineStart + `(?:test|it|describe|suite|context)(?:\.\w+)*\(\s*(` + literal + `)\s*,` +
		`(?:\s*(\{\s*` + others + `)(tags?\s*:\s*` + tags + `)\s*(,?\s*\}\s*,|,))?`)
	each := regexp.MustCompile(literal)
	return func(text, name string) (cuts []cut) {
		for _, m := range call.FindAllStringSubmatchIndex(text, -1) {
			found := inTitle(text, m[2], m[3], name)
			property := text[max(m[6], 0):max(m[7], 0)]
			values := each.FindAllStringIndex(property, -1)
			for _, v := range values {
				switch brace := strings.IndexByte(text[m[8]:m[9]], '}'); {
				case strings.TrimPrefix(property[v[0]+1:v[1]-1], "@") != name:
				case len(values) > 1:
					found = append(found, item(text, m[6]+v[0], m[6]+v[1]))
				case brace >= 0 && strings.TrimSpace(text[m[4]:m[5]]) == "{": // it is the only option
					found = append(found, item(text, m[4], m[8]+brace+1))
				default:
					found = append(found, item(text, m[6], m[7]))
				}
			}
			cuts = append(cuts, within(text[m[0]:m[1]], found)...)
		}
		return cuts
	}
}

// rspec knows titles, and metadata that are symbols or simple pairs.
func rspec() func(text, name string) []cut {
	const datum = `(?::\w+|:` + literal + `|\w+:[ \t]+(?:` + literal + `|:?\w+))`
	call := regexp.MustCompile(lineStart + `(?:RSpec\.)?(?:describe|context|feature|it|specify|example|scenario)[ (]\s*(?:(` + literal + `)|[A-Z][\w:]*)` +
		`((?:,\s*` + datum + `)*)(?:\s*\)|[ \t]+do\b)`)
	each := regexp.MustCompile(datum)
	plain := strings.NewReplacer(" ", "", ":", "", `'`, "", `"`, "")
	return func(text, name string) (cuts []cut) {
		for _, m := range call.FindAllStringSubmatchIndex(text, -1) {
			var found []cut
			if m[2] >= 0 {
				found = inTitle(text, m[2], m[3], name)
			}
			for _, d := range each.FindAllStringIndex(text[m[4]:m[5]], -1) {
				from, to := m[4]+d[0], m[4]+d[1]
				written := strings.Replace(strings.TrimSuffix(text[from:to], ": true"), ": ", "_", 1)
				if spells(plain.Replace(written), name) {
					found = append(found, item(text, from, to))
				}
			}
			cuts = append(cuts, within(text[m[0]:m[1]], found)...)
		}
		return cuts
	}
}
