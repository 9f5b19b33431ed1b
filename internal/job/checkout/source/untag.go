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

// A TagRemoval is what taking tags out does to a file, or leaves to be done there.
type TagRemoval struct {
	File string
	untag.Edit
}

// Endings of other files in which a tag may be given to a test, and of those in which it is only registered.
var tagFiles, settingsFiles = strings.Fields(".go .feature"), strings.Fields(".ini .toml .cfg")

// Untag works out the changes that some orders make, by file. In all other code it only looks for the tags. It writes nothing.
func (t *Tree) Untag(ctx context.Context, orders map[string]untag.Order, tags []string) (changes []TagRemoval, _ error) {
	for _, file := range slices.Compact(slices.Sorted(slices.Values(t.List(ctx)))) {
		order, ordered := orders[file]
		if !ordered && (len(tags) == 0 || !slices.Contains(slices.Concat(classFiles, scriptFiles, tagFiles, settingsFiles), path.Ext(file))) {
			continue
		}
		info, err := os.Lstat(t.path(file))
		if err != nil || !info.Mode().IsRegular() { // a link's target is listed itself, or is not ours to edit
			continue
		}
		data, err := os.ReadFile(t.path(file))
		if err != nil {
			return nil, err
		}
		c := TagRemoval{File: file}
		if ordered {
			c.Edit = untag.Apply(file, string(data), order)
		} else {
			c.Left = untag.Find(string(data), tags)
		}
		if len(c.Removed)+len(c.Left) > 0 {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// Uses returns the code that has some tags.
func (t *Tree) Uses(ctx context.Context, tags []string) (uses []untag.Use, _ error) {
	found, err := t.Untag(ctx, nil, tags)
	for _, c := range found {
		for _, tag := range tags {
			if !slices.Contains(settingsFiles, path.Ext(c.File)) && slices.ContainsFunc(c.Left, func(p untag.Place) bool { return p.Tag == tag }) {
				count, _ := untag.Reach(c.File, t.text(ctx, "", c.File), tag)
				uses = append(uses, untag.Use{File: c.File, Tag: tag, Declarations: count})
			}
		}
	}
	return uses, err
}

// Retagged reports whether a file may give a tag to other tests than it did at each of some commits, of which one can be had.
func (t *Tree) Retagged(ctx context.Context, u untag.Use, commits []string) (retagged bool) {
	at := func(commit string) string {
		_, deciding := untag.Reach(u.File, t.text(ctx, commit, u.File), u.Tag)
		return deciding
	}
	for _, commit := range commits {
		if t.reads(ctx, commit) {
			if retagged = at(commit) != at(""); !retagged {
				break
			}
		}
	}
	return retagged
}

// Write makes changes in the checkout.
func (t *Tree) Write(changes []TagRemoval) error {
	for _, c := range changes {
		if len(c.Removed) == 0 {
			continue
		}
		if err := atomic.WriteFile(t.path(c.File), strings.NewReader(c.Text)); err != nil {
			return fmt.Errorf("writing %s: %w", c.File, err)
		}
	}
	return nil
}

func (t *Tree) path(file string) string { return filepath.Join(t.repo.Root, filepath.FromSlash(file)) }
