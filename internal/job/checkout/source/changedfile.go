package source

import (
	"context"
	"maps"
	"slices"

	"sickbay/internal/core/blame"
	"sickbay/internal/core/result"
)

// FileTouches says of each of some tests whether its file in the working tree differs from that of any of some commits.
// It fetches a commit that the clone lacks.
func (t *Tree) FileTouches(ctx context.Context, commits []string, tests []*result.Result) []blame.Touch {
	touches := make([]blame.Touch, len(tests))
	changed := map[string]bool{}
	for _, commit := range commits {
		if !t.canRead(ctx, commit) {
			return touches
		}
		files, err := t.changedFiles(ctx, commit)
		if err != nil {
			return touches
		}
		maps.Copy(changed, files)
	}
	delete(changed, "")

	// Git sees no change to a file that it ignores, or to one in a submodule.
	seenByGit := map[string]bool{}
	for _, file := range t.List(ctx) {
		seenByGit[file] = true
	}

	for i, test := range tests {
		files := t.declaringFiles(ctx, test)
		isChanged := func(file string) bool { return changed[file] }
		isUnseen := func(file string) bool { return !seenByGit[file] }
		switch {
		case slices.ContainsFunc(files, isChanged) || changed[test.File] || changed[test.Scope]:
			touches[i] = blame.Touched
		case len(files) > 0 && !slices.ContainsFunc(files, isUnseen):
			touches[i] = blame.Untouched
		}
	}
	return touches
}

// declaringFiles returns the files that may declare a test. Of a Go package's, it keeps those that have the test's function.
func (t *Tree) declaringFiles(ctx context.Context, test *result.Result) []string {
	files := t.Files(ctx, test)
	if test.Style != result.StyleGo {
		return files
	}

	function := &result.Result{Test: result.Test{Path: test.Path[:1], Style: result.StyleGo}}
	declaring := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return t.lineOfDeclaration(ctx, file, function) == 0
	})
	// A subtest may be a method in any file, as a testify suite's is.
	if len(declaring) == 0 || len(test.Path) > 1 {
		return files
	}
	return declaring
}
