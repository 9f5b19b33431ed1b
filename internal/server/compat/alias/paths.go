package alias

import (
	"path"
	"strings"

	"sickbay/internal/core/result"
)

// Ends reports whether a path is another, or ends with all of its segments.
func Ends(whole, end string) bool {
	return end != "" && (whole == end || strings.HasSuffix(whole, "/"+end))
}

// isFromFurtherUp reports whether a relative path is what another would be if it started from a folder further up.
func isFromFurtherUp(whole, end string) bool {
	return end != "" && !result.IsAbs(whole) && strings.HasSuffix(whole, "/"+end)
}

// PathSuffixes returns a path, and what is left of it below each folder: "a/b/c", "b/c" and "c".
// A runner may use any of them, since it names a file from a root that a history does not know.
func PathSuffixes(file string) []string {
	var suffixes []string
	for {
		suffixes = append(suffixes, file)
		_, below, hasFolder := strings.Cut(file, "/")
		if !hasFolder {
			return suffixes
		}
		file = below
	}
}

// A WorkingFolder is where a client ran. Either field may be unknown.
type WorkingFolder struct {
	// Dir is the client's working directory, on its own machine.
	Dir string
	// Prefix is the path of that folder in the repository.
	Prefix string
}

// Path returns a file's path from the repository's root, if that can be told.
func (f WorkingFolder) Path(file string) string {
	file = result.CleanPath(file)
	if f.Dir != "" {
		file = strings.TrimPrefix(file, result.CleanPath(f.Dir)+"/")
	}
	if file == "" || result.IsAbs(file) {
		return file
	}
	return path.Join(result.CleanPath(f.Prefix), file)
}

// Locate makes the files of results relative to the repository, and their scopes too where those are files.
func (f WorkingFolder) Locate(results []*result.Result) {
	for _, r := range results {
		file := f.Path(r.File)
		if r.Scope == r.File {
			r.Scope = file
		}
		r.File = file
	}
}
