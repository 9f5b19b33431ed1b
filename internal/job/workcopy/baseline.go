package workcopy

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// clockTick is longer than the step of the clock that dates files. A second write within one step leaves the time as it was.
const clockTick = 20 * time.Millisecond

// An area is a folder whose changes are noticed and put back.
type area struct {
	path string
	// A path in the area is named by label, and then by its way from base.
	label, base string
	// isCache picks the folders that are left as they are.
	isCache  func(folder string) bool
	baseline *node
}

// A node is an entry as the baseline has it. A file's source holds the content to put back.
type node struct {
	entry
	children map[string]*node
	// isRecent marks a file that may be written again with no change to its time.
	isRecent bool
}

// HasBaseline reports whether SetBaseline has been called.
func (c *WorkingCopy) HasBaseline() bool { return c.areas != nil }

// SetBaseline makes the present state of the copy and its home the one to put back. The temporary folder is emptied.
func (c *WorkingCopy) SetBaseline() error {
	isHomeCache := func(folder string) bool {
		name, _ := filepath.Rel(c.home, folder)
		return slices.Contains(homeCaches, filepath.ToSlash(name)) || hasCacheTag(folder)
	}
	isTempCache := func(folder string) bool { return filepath.Dir(folder) == c.temp && endsWithAny(folder, tempCaches...) }
	// The folders down to the working directory are never a cache, whatever their names.
	isCache := func(folder string) bool { return !isWithin(c.Repo.Dir, folder) && isProjectCache(folder) }

	project := &area{path: c.mirror, base: c.Repo.Root, isCache: isCache}
	home := &area{path: c.home, label: "~/", base: c.home, isCache: isHomeCache}
	temp := &area{path: c.temp, label: "$TMPDIR/", base: c.temp, isCache: isTempCache}

	frozen := map[string]entry{}
	for _, e := range c.snapshot.entries {
		frozen[filepath.Join(c.Repo.Root, e.name)] = e
	}
	if err := os.MkdirAll(filepath.Join(c.Scratch(), "kept"), 0o700); err != nil {
		return err
	}
	for _, a := range []*area{project, home} {
		var err error
		if a.baseline, err = c.record(a, a.path, frozen); err != nil {
			return err
		}
	}

	temp.baseline = &node{entry: entry{kind: plainFolder, mode: os.ModeDir | 0o700}}
	c.areas = []*area{project, home, temp}
	c.changes = temp.compare(temp.path, temp.baseline)
	return c.PutBack()
}

// record returns the node for a path. It saves the content of each file that is not as the snapshot has it.
func (c *WorkingCopy) record(a *area, path string, frozen map[string]entry) (*node, error) {
	e, err := entryAt("", path)
	if err != nil {
		return nil, err
	}
	n := &node{entry: e, isRecent: time.Since(e.modified).Abs() < clockTick}

	switch e.kind {
	case plainFile:
		if original := frozen[path]; original.looksLike(e) && !n.isRecent {
			n.source = original.source
			return n, nil
		}
		c.keptFiles++
		n.source = filepath.Join(c.Scratch(), "kept", strconv.Itoa(c.keptFiles))
		return n, cloneFile(path, n.source)
	case plainFolder:
		return n, c.recordChildren(a, path, n, frozen)
	default:
		return n, nil
	}
}

func (c *WorkingCopy) recordChildren(a *area, path string, folder *node, frozen map[string]entry) error {
	children, err := os.ReadDir(path)
	if err != nil && !isOutOfReach(err) {
		return err
	}
	folder.children = make(map[string]*node, len(children))
	for _, child := range children {
		inner := filepath.Join(path, child.Name())
		if child.IsDir() && a.isCache(inner) {
			continue
		}
		n, err := c.record(a, inner, frozen)
		if isOutOfReach(err) {
			continue
		}
		if err != nil {
			return err
		}
		folder.children[child.Name()] = n
	}
	return nil
}

// looksLike reports whether two entries are the same, as far as can be told without reading a file.
func (e entry) looksLike(other entry) bool {
	if e.kind != other.kind || e.mode != other.mode {
		return false
	}
	if e.kind == plainFile {
		return e.size == other.size && e.modified.Equal(other.modified)
	}
	return e.text == other.text
}
