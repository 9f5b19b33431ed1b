package ruby

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"sickbay/internal/core/triage"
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

// seedingOf returns the statement of Ruby, if any is needed, that gives a test the random numbers that it has in a trial.
// It reports whether one statement can. Each test, and each round, has a seed of its own.
func seedingOf(trial runner.Trial) (statement string, canSeed bool) {
	seed, isSeeded := trial.Seeds[triage.RandomSeed]
	if !isSeeded {
		return "", true
	}
	if len(trial.Only) != 1 || trial.Rounds > 1 {
		return "", false
	}
	// This must agree with sickbay/conductor.rb.
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, trial.Only[0].ID()))
	return fmt.Sprintf("srand %d; ", binary.BigEndian.Uint32(digest[:])), true
}
