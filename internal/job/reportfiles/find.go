// Package reportfiles finds the reports and part files that a command line names, and reads them.
package reportfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sickbay/internal/job/checkout"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// A File is a place to read a report from.
type File struct {
	Path string // absolute, or Stdin
	Name string // as messages give it
	// Maybe marks a file that is a report only if its content says so.
	Maybe bool
}

var extensions = []string{".xml", ".json", ".jsonl", ".ndjson", ".trx", ".tap"}

// Find returns the files that an argument stands for: a file, a folder, a glob
// pattern, or Stdin. It is an error if there are none.
func Find(in checkout.Repo, arg string) ([]File, error) {
	if arg == Stdin {
		return []File{{Path: Stdin, Name: "standard input"}}, nil
	}
	names := []string{arg}
	if _, err := os.Stat(in.Abs(arg)); err != nil && strings.ContainsAny(arg, "*?[{") {
		base, pattern := doublestar.SplitPattern(filepath.ToSlash(arg))
		if names, err = glob(in, base, pattern); err != nil {
			return nil, fmt.Errorf("%s: %w", arg, err)
		}
	}
	var files []File
	for _, name := range names {
		found, err := expand(in, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, cause(err))
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: %w", arg, ErrNoFiles)
	}
	return files, nil
}

// ErrNoFiles is for an argument that stands for no file.
var ErrNoFiles = errors.New("there is no report there; check the path, and that the runner wrote one")

// expand returns a file, or the files in a folder. Runners keep logs and
// screenshots there too, so only a file named like a report has to be one.
func expand(in checkout.Repo, name string) ([]File, error) {
	info, err := os.Stat(in.Abs(name))
	if err != nil || !info.IsDir() {
		return []File{{Path: in.Abs(name), Name: name}}, err
	}
	names, err := glob(in, name, "**", doublestar.WithFilesOnly())
	var files []File
	for _, name := range names {
		named := slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) && !strings.HasPrefix(filepath.Base(name), ".")
		if info, err := os.Stat(in.Abs(name)); named || err == nil && info.Mode().IsRegular() {
			files = append(files, File{Path: in.Abs(name), Name: name, Maybe: !named})
		}
	}
	return files, err
}

func glob(in checkout.Repo, base, pattern string, options ...doublestar.GlobOption) ([]string, error) {
	names, err := doublestar.Glob(os.DirFS(in.Abs(base)), pattern, append(options, doublestar.WithFailOnIOErrors())...)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains("/"+name+"/", "/"+checkout.OwnFolder+"/") })
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	slices.Sort(names)
	return names, err
}

// cause drops the path from an error, for a message that names the file already.
func cause(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoFiles
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
