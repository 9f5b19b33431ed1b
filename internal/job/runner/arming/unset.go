package arming

import (
	"fmt"
	"regexp"
	"strings"
)

// givesDefault matches the ways in which make and the shell give a variable a value only if it has none.
const givesDefault = `\b%[1]s\s*\?=|\$\{%[1]s:?[-=][^}]|\bifndef\s+%[1]s\b`

// IsLeftToScripts reports whether a list is empty, and the command's scripts would give it a default.
// An item of sickbay's would keep that default out, so it is only added later, by a shim.
func (a *Arming) IsLeftToScripts(name string) bool {
	if a.Env.Get(name) != "" || !strings.Contains(a.Scripts(), name) {
		return false
	}
	return regexp.MustCompile(fmt.Sprintf(givesDefault, regexp.QuoteMeta(name))).MatchString(a.Scripts())
}
