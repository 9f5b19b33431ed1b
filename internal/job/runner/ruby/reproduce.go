package ruby

import (
	"os"
	"path/filepath"

	"sickbay/internal/job/runner"
)

// bundled returns the words that start a program with the project's gems.
func bundled(spec runner.Spec, program string) []string {
	if _, err := os.Stat(spec.Repo.Abs("Gemfile")); err == nil {
		return []string{"bundle", "exec", program}
	}
	return []string{program}
}

// typedPath returns the path from the working directory to a file of the repository.
func typedPath(spec runner.Spec, file string) string {
	path, _ := filepath.Rel(spec.Repo.Dir, filepath.Join(spec.Repo.Root, file)) // Both are absolute.
	return filepath.ToSlash(path)
}
