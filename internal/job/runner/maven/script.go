package maven

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
)

// A script may start Maven many times, and other runners too. Its later steps need what each build makes.

// buildWithoutTests runs the user's command where none of its tests is to run.
func (s *session) buildWithoutTests(ctx context.Context) (runner.CommandResult, error) {
	exitCode, err := process.Run(ctx, s.task.Process(slices.Concat(s.task.Command, []string{skipExecution, noBuildCache})...))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	return runner.CommandResult{Part: result.Part{ExitCode: &exitCode}}, nil
}

// ownTests returns those of some tests whose classes are in the session's modules.
func (s *session) ownTests(tests []*result.Result) []*result.Result {
	own := []*result.Result{} // It is never nil, which would mean all tests.
	for _, test := range tests {
		hasClass := func(module string) bool {
			return hasTestClass(module, test.Scope) || s.sources.filesOf(test.Scope)[module] != ""
		}
		if slices.ContainsFunc(s.modules, hasClass) {
			own = append(own, test)
		}
	}
	return own
}

// isReadByLaterGoals reports whether a file is one by which a goal such as jacoco:check or failsafe:verify judges the tests.
func isReadByLaterGoals(path string) bool { return isCoverage(path) || isSummary(path) }

// projectsUnder returns each folder under a root that has a POM. It passes over those that tests keep as their data.
func projectsUnder(root string) []string {
	var projects []string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return nil //nolint:nilerr // A folder that cannot be read has no project that Maven could build.
		}
		isSourceOfProject := entry.Name() == "src" && slices.Contains(projects, filepath.Dir(path))
		if entry.IsDir() && (isSourceOfProject || !arming.MayHoldProject(entry.Name())) {
			return fs.SkipDir
		}
		if entry.Name() == pomFile {
			projects = append(projects, filepath.Dir(path))
		}
		return nil
	})
	return projects
}
