package ginkgo

import (
	"regexp"
	"strings"

	"sickbay/internal/core/result"
)

// SkipFlags returns the flags that leave some specs out.
// Ginkgo matches them against the suite's description and a spec's text together.
func (s *SpecSuite) SkipFlags(specs []result.Test) (flags []string) {
	for _, spec := range specs {
		flags = append(flags, "-ginkgo.skip=^"+result.TitlePattern(s.Description+" "+spec.Name())+"$")
	}
	return flags
}

// FocusFlags returns the flags that pick some specs, and any whose texts end as theirs do.
func FocusFlags(specs []result.Test) (flags []string) {
	const most = 200 // more may not fit a command line, so the whole suite runs
	if len(specs) > most {
		return nil
	}
	for _, spec := range specs {
		flags = append(flags, "-ginkgo.focus= "+result.TitlePattern(spec.Name())+"$")
	}
	return flags
}

var reportFlag = regexp.MustCompile(`^--?ginkgo\.\w+-report(=|$)`)

// WithoutReports returns a test binary's arguments without those that make Ginkgo write the user's reports.
func WithoutReports(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case !reportFlag.MatchString(args[i]):
			kept = append(kept, args[i])
		case !strings.Contains(args[i], "="):
			i++ // its value
		}
	}
	return kept
}
