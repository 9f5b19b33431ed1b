package workcopy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"

	"github.com/dustin/go-humanize"
)

const (
	limitVariable = "SICKBAY_COPY_LIMIT"
	defaultLimit  = 4 * humanize.GByte
	// entryOverhead is counted for each file besides its content, so that the limit also bounds their number.
	entryOverhead = 4096
)

// An entryKind says how an entry gets into a copy.
type entryKind int

const (
	plainFolder entryKind = iota
	plainFile
	plainLink
	// A sharedEntry is linked as a whole, as a virtualenv or a socket is.
	sharedEntry
	// A packageFolder is made anew, with a link to each package in it.
	packageFolder
	// A cacheFolder is copied if it is small enough, since its tool can fill it again.
	cacheFolder
)

// An entry is a file, folder or link of a project.
type entry struct {
	// name is relative to the root.
	name     string
	kind     entryKind
	mode     fs.FileMode
	size     int64
	modified time.Time
	// source is the absolute path of the entry's content. A file that has none holds text.
	source string
	// text is a link's target, or the content of a file that has no source.
	text string
}

// sizeLimit returns how many bytes a project may have.
func sizeLimit(env process.Env) (uint64, error) {
	given := env.Get(limitVariable)
	if given == "" {
		return defaultLimit, nil
	}
	limit, err := humanize.ParseBytes(given)
	if err != nil {
		return 0, fmt.Errorf("%s must be a size such as 10GB, and is %q", limitVariable, given)
	}
	return limit, nil
}

// A tooLargeError refuses a tree that is past the limit.
type tooLargeError struct {
	limit uint64
	// largest is the entry of the root that had the most bytes when the limit was reached.
	largest string
}

func (e tooLargeError) Error() string {
	return fmt.Sprintf("experiments run in a copy of the project, and it has more than %s, much of that in %s; "+
		"move that out and link to it, or raise the limit with %s", humanize.Bytes(e.limit), e.largest, limitVariable)
}

// A surveyor lists the entries of one tree.
type surveyor struct {
	// classify says how to copy a folder or link, given its name and its path. It may leave the entry out.
	classify func(name, path string, usual entryKind) (kind entryKind, wanted bool)
	limit    uint64

	entries []entry
	total   uint64
	// sizes holds the bytes so far under each entry of the root.
	sizes map[string]uint64
}

// survey lists the entries of a project whose files are in root.
func (o origin) survey(ctx context.Context, root string, limit uint64) ([]entry, error) {
	s := surveyor{classify: o.classify, limit: limit}
	err := s.addChildren(ctx, "", root)
	return s.entries, err
}

// surveyPlain lists all that is in a folder, with nothing left out or shared.
func surveyPlain(ctx context.Context, root string, limit uint64) ([]entry, error) {
	s := surveyor{limit: limit}
	err := s.addChildren(ctx, "", root)
	return s.entries, err
}

// classify says how a folder or a link of the project gets into a copy, if it does.
func (o origin) classify(name, path string, usual entryKind) (kind entryKind, wanted bool) {
	base := filepath.Base(name)
	isOwn := base == checkout.OwnFolder || strings.HasPrefix(base, claimedPrefix) && exists(filepath.Join(path, ownerFile))
	switch {
	case isOwn || filepath.Join(o.repo.Root, name) == o.temp:
		return usual, false
	case base == "__pycache__":
		return usual, false // Bytecode holds the path of its source, which is the user's.
	case holdsPackages(base) && isFolder(path) && (usual == plainFolder || !isWithin(resolved(path), o.repo.Root)):
		return packageFolder, true
	case usual == plainLink:
		return usual, true
	case o.isToolFolder(name) || isInstallation(path):
		return sharedEntry, true
	case base == ".gradle" || hasCacheTag(path):
		return cacheFolder, true
	default:
		return usual, true
	}
}

func (s *surveyor) addChildren(ctx context.Context, name, path string) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	children, err := os.ReadDir(path)
	if err != nil && (name == "" || !isOutOfReach(err)) {
		return err
	}
	for _, child := range children {
		err := s.add(ctx, filepath.Join(name, child.Name()), filepath.Join(path, child.Name()))
		if err != nil {
			return err
		}
	}
	return nil
}

// add lists what is at a path, and all in it, under a name.
func (s *surveyor) add(ctx context.Context, name, path string) error {
	if s.classify != nil && filepath.Base(name) == ".git" {
		if repository, found := findGitFolders(path); found {
			return s.addRepository(ctx, name, repository)
		}
	}

	e, err := entryAt(name, path)
	if isOutOfReach(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if s.classify != nil && (e.kind == plainFolder || e.kind == plainLink) {
		var wanted bool
		if e.kind, wanted = s.classify(name, path, e.kind); !wanted {
			return nil
		}
	}

	if err := s.count(e); err != nil {
		return err
	}
	s.entries = append(s.entries, e)
	if e.kind == plainFolder {
		return s.addChildren(ctx, name, path)
	}
	return nil
}

// entryAt returns the entry for what is at a path, without following a link.
func entryAt(name, path string) (entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return entry{}, err
	}
	e := entry{name: name, kind: sharedEntry, mode: info.Mode(), modified: info.ModTime(), source: path}
	switch {
	case info.IsDir():
		e.kind = plainFolder
	case info.Mode().IsRegular():
		e.kind = plainFile
		e.size = info.Size()
	case info.Mode()&fs.ModeSymlink != 0:
		e.kind = plainLink
		e.text, err = os.Readlink(path)
	}
	return e, err
}

// count adds an entry's size to the total, and refuses a total that is past the limit.
func (s *surveyor) count(e entry) error {
	if s.sizes == nil {
		s.sizes = map[string]uint64{}
	}
	top, _, _ := strings.Cut(e.name, string(filepath.Separator))
	size := uint64(max(e.size, 0)) + entryOverhead
	s.sizes[top] += size
	s.total += size
	if s.total <= s.limit {
		return nil
	}

	largest := top
	for name, size := range s.sizes {
		if size > s.sizes[largest] {
			largest = name
		}
	}
	return tooLargeError{limit: s.limit, largest: largest}
}

// isOutOfReach reports whether an error says that a file has just been deleted, or is another user's.
// A copy does without such a file, since the tests could not have read it either.
func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}
