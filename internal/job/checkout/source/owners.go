package source

import (
	"context"
	"strings"

	"sickbay/internal/core/result"
)

// ownersFiles are the places where a CODEOWNERS file may be. The first that has one counts.
var ownersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}

// OwnersOf returns the owners that the text of a CODEOWNERS file gives a file.
func OwnersOf(text, file string) []string {
	return parseCodeOwners(text, gitHubSyntax).ownersOf(file)
}

// OwnersOf returns the owners of some files, all together, by the repository's CODEOWNERS.
func (t *Tree) OwnersOf(ctx context.Context, files ...string) []string {
	return t.readCodeOwners(ctx).ownersOf(files...)
}

// Owners returns the owners of each scope of some results, or nil if the repository has no CODEOWNERS.
// A scope that has several files, as a Go package does, has the owners of them all.
func (t *Tree) Owners(ctx context.Context, results []*result.Result) map[string][]string {
	sections := t.readCodeOwners(ctx)
	if sections == nil {
		return nil
	}

	owners := map[string][]string{}
	for _, r := range results {
		if _, known := owners[r.Scope]; known {
			continue
		}
		if files := t.Files(ctx, r); len(files) > 0 {
			owners[r.Scope] = sections.ownersOf(files...)
		}
	}
	return owners
}

// readCodeOwners returns the repository's CODEOWNERS, or nil if it has none.
func (t *Tree) readCodeOwners(ctx context.Context) codeOwners {
	for _, file := range ownersFiles {
		if !t.exists(file) {
			continue
		}
		syntax := gitHubSyntax
		if strings.HasPrefix(file, ".gitlab/") {
			syntax = gitLabSyntax
		}
		return parseCodeOwners(t.text(ctx, workingTree, file), syntax)
	}
	return nil
}
