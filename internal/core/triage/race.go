package triage

import (
	"path"
	"strings"
)

var (
	// racingAccess matches, in Go's report of a race, the heading of an access and the stack below it.
	racingAccess = lazyPattern(`(?m)^\s*(?:(?:previous )?(?:atomic )?(?:read|write) at 0x\w+ by .*|` +
		`goroutine \d+ .*\[running\]):\n` +
		`((?:.*\(.*\)\n\s+\S+\.\w+:\d+.*\n?)+)`)
	// goFrame matches one frame of such a stack. Its groups are the function, the file and the line.
	goFrame = lazyPattern(`(\S+?)\(.*\n\s+(\S+\.\w+):(\d+)`)
)

// racingProductCode returns the file and line at which the product's own code takes part in a reported race, or "" if it
// does not. An access belongs to the innermost of its frames that is the project's, and that may be a test's.
func racingProductCode(report string) string {
	for _, access := range racingAccess().FindAllStringSubmatch(report, -1) {
		for _, frame := range goFrame().FindAllStringSubmatch(access[1], -1) {
			function, file, line := frame[1], frame[2], frame[3]
			if isLibraryFrame(function, file) {
				continue
			}
			if !strings.HasSuffix(file, "_test.go") {
				return path.Base(file) + ":" + line
			}
			break
		}
	}
	return ""
}

// isLibraryFrame reports whether a frame is in a dependency, or in the standard library. The latter's
// packages have no dot before their first slash, and lie right below a folder named src.
func isLibraryFrame(function, file string) bool {
	isDependency := strings.Contains(file, "/pkg/mod/") || strings.Contains(file, "/vendor/") || strings.Contains(file, "@v")
	if isDependency || strings.HasPrefix(function, "runtime.") || strings.Contains(file, "/src/internal/runtime/") {
		return true
	}

	folder, lastPart := path.Split(function)
	packageName, _, _ := strings.Cut(lastPart, ".")
	importPath := folder + packageName
	firstPart, _, _ := strings.Cut(importPath, "/")
	inRoot := strings.Contains(file, "/src/"+importPath+"/") || strings.Contains(file, "/src/runtime/")
	return inRoot && !strings.Contains(firstPart, ".")
}
