package bun

import (
	"regexp"
	"strings"
)

// A config is the text of a bunfig.toml. Its settings win over flags, so a run that must do without one needs a copy.
//
// Each setting that matters here has a name that no other table has, and a value that fits on a line.
type config string

// setting returns a pattern for a setting on a line of its own, or in an inline table. Its groups are all
// that comes before the value, and the value.
func setting(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^((?:[^#\n]*[\s.{,])?` + name + `\s*=\s*)("[^"\n]*"|'[^'\n]*'|\w+)`)
}

// get returns the value of a setting without its quotes, or "".
func (c config) get(name string) string {
	match := setting(name).FindStringSubmatch(string(c))
	if match == nil {
		return ""
	}
	return strings.Trim(match[2], `"'`)
}

// replace returns the config with another value, written as TOML, for a setting. It adds no setting that is not there.
func (c config) replace(name, value string) config {
	return config(setting(name).ReplaceAllString(string(c), "${1}"+strings.ReplaceAll(value, "$", "$$")))
}

// without returns the config with some settings under names that Bun does not know.
func (c config) without(names ...string) config {
	for _, name := range names {
		c = config(setting(name).ReplaceAllStringFunc(string(c), func(found string) string {
			at := strings.LastIndex(found[:strings.LastIndex(found, "=")], name)
			return found[:at] + "unused_" + found[at:]
		}))
	}
	return c
}
