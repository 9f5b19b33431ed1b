package result

import (
	"path"
	"strings"
)

// IsAbs reports whether a path with forward slashes is absolute on any system.
func IsAbs(file string) bool { return path.IsAbs(file) || strings.Contains(file, ":/") }

// CleanPath returns a file's path, from any system, in the form that results have. No path stays none.
func CleanPath(file string) string {
	if file == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(file, `\`, "/"))
}
