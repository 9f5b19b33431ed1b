package workcopy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// A change is a path that differs from the baseline.
type change struct {
	path string
	// before is nil for a path that is new.
	before *node
	// name is how a user knows the path. It is "" for a change that is not worth naming.
	name string
}

// Left returns the sorted names of what has been created, changed or deleted since the baseline. They are relative to the
// root, or start with ~/ or $TMPDIR/. A new or deleted folder is named without its content. What tools write is left out.
func (c *WorkingCopy) Left() []string {
	c.changes = nil
	for _, a := range c.areas {
		c.changes = append(c.changes, a.compare(a.path, a.baseline)...)
	}

	var names []string
	for _, found := range c.changes {
		if found.name != "" {
			names = append(names, found.name)
		}
	}
	slices.Sort(names)
	return names
}

// PutBack undoes the changes that Left last found.
func (c *WorkingCopy) PutBack() error {
	for _, found := range c.changes {
		if err := found.undo(); err != nil {
			return fmt.Errorf("putting the copy of the project back: %w", err)
		}
	}
	c.changes = nil
	return nil
}

// compare returns the changes at and below a path that the baseline has.
func (a *area) compare(path string, before *node) []change {
	now, err := entryAt("", path)
	isSameKind := err == nil && now.kind == before.kind
	changed := func() change { return change{path: path, before: before, name: a.nameOf(path)} }

	switch {
	case !isSameKind:
		return []change{changed()}
	case now.kind == plainFolder && now.mode != before.mode:
		// A folder that cannot be read is opened first, to see what else has changed.
		_ = os.Chmod(path, now.mode.Perm()|0o500)
		inside := a.compareChildren(path, before)
		_ = os.Chmod(path, now.mode.Perm())
		return append([]change{changed()}, inside...)
	case now.kind == plainFolder:
		return a.compareChildren(path, before)
	case before.looksLike(now) && (now.kind != plainFile || !before.isRecent):
		return nil
	case now.kind != plainFile || now.mode != before.mode || now.size != before.size || !haveSameContent(path, before.source):
		return []change{changed()}
	case before.looksLike(now):
		return nil
	default:
		return []change{{path: path, before: before}} // Only its time has changed.
	}
}

func (a *area) compareChildren(path string, before *node) []change {
	var changes []change
	for name, child := range before.children {
		changes = append(changes, a.compare(filepath.Join(path, name), child)...)
	}

	children, _ := os.ReadDir(path) // What cannot be read cannot be put back either.
	for _, child := range children {
		if before.children[child.Name()] != nil {
			continue
		}
		inner := filepath.Join(path, child.Name())
		if child.IsDir() && a.isCache(inner) {
			continue
		}
		created := change{path: inner}
		if !a.holdsOnlyByproducts(inner) {
			created.name = a.nameOf(inner)
		}
		changes = append(changes, created)
	}
	return changes
}

// holdsOnlyByproducts reports whether a path is something that a tool wrote for itself, or a folder that was made for such.
func (a *area) holdsOnlyByproducts(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || endsWithAny(path, byproducts...) || info.IsDir() && a.isCache(path) {
		return true
	}
	if !info.IsDir() {
		return false
	}
	names := namesIn(path)
	isTests := func(name string) bool { return !a.holdsOnlyByproducts(filepath.Join(path, name)) }
	return len(names) > 0 && !slices.ContainsFunc(names, isTests)
}

// nameOf returns how a user knows a path, or "" if it is a tool's by-product or lies in one.
func (a *area) nameOf(path string) string {
	name, _ := filepath.Rel(a.base, path) // It cannot fail, since both paths are absolute.
	name = filepath.ToSlash(name)
	if hasPart(name, func(part string) bool { return endsWithAny(part, byproducts...) }) {
		return ""
	}
	return a.label + name
}

func haveSameContent(a, b string) bool {
	digest := digestOf(a)
	return digest != nil && bytes.Equal(digest, digestOf(b))
}

// digestOf returns the hash of a file's content, or nil if it cannot be read.
func digestOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}

// undo puts a path back as the baseline has it. It writes through no link, since a link may lead to a file of the user's.
func (c change) undo() error {
	// A folder that is still there stays, since it may be a process's working directory. What is in it has changes of its own.
	if info, err := os.Lstat(c.path); err == nil && info.IsDir() && c.before != nil && c.before.kind == plainFolder {
		return os.Chmod(c.path, c.before.mode)
	}

	parent := filepath.Dir(c.path)
	if info, err := os.Lstat(parent); err == nil && info.IsDir() && info.Mode()&0o200 == 0 {
		if err := os.Chmod(parent, info.Mode()|0o200); err != nil {
			return err
		}
		defer os.Chmod(parent, info.Mode()) //nolint:errcheck // the next comparison would notice
	}

	if err := removeTree(c.path); err != nil {
		return err
	}
	if c.before == nil {
		return nil
	}
	return c.before.restore(c.path)
}

// restore makes a node, and all in it, at a path where there is nothing. A socket or a pipe cannot be made again.
func (n *node) restore(path string) error {
	switch n.kind {
	case plainFile:
		return writeFile(path, n.entry)
	case plainLink:
		return os.Symlink(n.text, path)
	case plainFolder:
		if err := os.Mkdir(path, 0o700); err != nil {
			return err
		}
		for name, child := range n.children {
			if err := child.restore(filepath.Join(path, name)); err != nil {
				return err
			}
		}
		return os.Chmod(path, n.mode)
	default:
		return nil
	}
}
