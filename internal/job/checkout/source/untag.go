package source

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/manifest/untag"

	"github.com/natefinch/atomic"
)

// A TagRemoval is what taking tags out does to a file, and what it leaves to be done there by hand.
type TagRemoval struct {
	File string
	untag.Rewrite
}

// leaves reports whether a tag is still in the file after the removal.
func (r TagRemoval) leaves(tag string) bool {
	return slices.ContainsFunc(r.Left, func(place untag.Place) bool { return place.Tag == tag })
}

var (
	// settingsExtensions are those of the files in which a tag is only registered, and not given to a test.
	settingsExtensions = []string{".ini", ".toml", ".cfg"}
	// taggableExtensions are those of all files in which a tag may be written.
	taggableExtensions = slices.Concat(classExtensions, scriptExtensions, []string{".go"}, settingsExtensions)
)

// Untag works out the changes that some orders make, each for one file. In all other code it only looks for the tags.
// It writes nothing.
func (t *Tree) Untag(ctx context.Context, orders map[string]untag.Order, tags []string) ([]TagRemoval, error) {
	files := t.List(ctx)
	slices.Sort(files)
	files = slices.Compact(files) // Git lists a file with a merge conflict several times.

	var changes []TagRemoval
	for _, file := range files {
		order, hasOrder := orders[file]
		mayHaveTags := len(tags) > 0 && slices.Contains(taggableExtensions, path.Ext(file))
		worthReading := hasOrder || mayHaveTags
		if !worthReading || !t.isRegularFile(file) {
			continue
		}

		data, err := os.ReadFile(t.absolute(file))
		if err != nil {
			return nil, err
		}

		change := TagRemoval{File: file}
		if hasOrder {
			change.Rewrite = untag.Apply(file, string(data), order)
		} else {
			change.Left = untag.Find(string(data), tags)
		}
		if len(change.Removed) > 0 || len(change.Left) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// Uses returns the places where code gives one of some tags to tests.
func (t *Tree) Uses(ctx context.Context, tags []string) ([]untag.Use, error) {
	tagged, err := t.Untag(ctx, nil, tags)
	if err != nil {
		return nil, err
	}

	var uses []untag.Use
	for _, found := range tagged {
		if slices.Contains(settingsExtensions, path.Ext(found.File)) {
			continue
		}
		for _, tag := range tags {
			if found.leaves(tag) {
				declarations, _ := untag.Reach(found.File, t.text(ctx, workingTree, found.File), tag)
				uses = append(uses, untag.Use{File: found.File, Tag: tag, Declarations: declarations})
			}
		}
	}
	return uses, nil
}

// Retagged reports whether a file may now give a tag to other tests than it did at each of some commits.
// Commits that cannot be read are left out. If none can be read, it reports false.
func (t *Tree) Retagged(ctx context.Context, use untag.Use, commits []string) bool {
	// decidingCode returns the code that decides which tests get the tag.
	decidingCode := func(commit string) string {
		_, code := untag.Reach(use.File, t.text(ctx, commit, use.File), use.Tag)
		return code
	}

	comparedAny := false
	for _, commit := range commits {
		if !t.canRead(ctx, commit) {
			continue
		}
		if decidingCode(commit) == decidingCode(workingTree) {
			return false
		}
		comparedAny = true
	}
	return comparedAny
}

// Write makes the changes in the working tree. Each file is replaced in one step.
func (t *Tree) Write(changes []TagRemoval) error {
	for _, change := range changes {
		if len(change.Removed) == 0 {
			continue
		}
		if err := atomic.WriteFile(t.absolute(change.File), strings.NewReader(change.Text)); err != nil {
			return fmt.Errorf("writing %s: %w", change.File, err)
		}
	}
	return nil
}

// isRegularFile reports whether a file is there, and is no link.
// The target of a link is listed itself, or else is outside the repository and not ours to edit.
func (t *Tree) isRegularFile(file string) bool {
	info, err := os.Lstat(t.absolute(file))
	return err == nil && info.Mode().IsRegular()
}

// absolute returns the path on this machine of one of the repository's files.
func (t *Tree) absolute(file string) string {
	return filepath.Join(t.repo.Root, filepath.FromSlash(file))
}
