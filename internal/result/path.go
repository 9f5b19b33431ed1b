package result

import (
	"path"
	"strings"
)

// IsAbs reports whether a path with forward slashes is absolute on any system.
func IsAbs(file string) bool { return path.IsAbs(file) || strings.Contains(file, ":/") }
