package bun

import (
	"os"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// noteFailedTeardown records an error if the marks of preloads/teardowns.cjs show that an afterEach hook has failed.
//
// Bun books that to the test. If the test were then left out, the hook might not run at all, and so seem sound.
func (f *finishedRun) noteFailedTeardown(preload string) {
	if len(f.Errors) > 0 || !slices.ContainsFunc(f.Results, (*result.Result).Fails) {
		return
	}
	marks, _ := os.ReadFile(preload + ".marks") // There are none if no test has run.
	unfinished := 0
	for _, mark := range marks {
		if mark == '(' {
			unfinished++
		} else if unfinished > 0 { // The user's own preload may have failed a test before its first mark.
			unfinished--
		}
	}
	if unfinished > 0 {
		f.fail("", "an afterEach hook failed", scan.Clip(f.output))
	}
}
