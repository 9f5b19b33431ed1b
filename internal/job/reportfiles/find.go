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

// reportExtensions are the endings of the files in a folder that must be reports.
var reportExtensions = []string{".xml", ".json", ".jsonl", ".ndjson", ".trx", ".tap"}

// Find returns the files that an argument stands for: a file, a folder, a glob
// pattern, or Stdin. It is an error if there are none.
func Find(in checkout.Repo, arg string) ([]File, error) {
	if arg == Stdin {
		return []File{{Path: Stdin, Name: "standard input"}}, nil
	}
	names, err := matchingNames(in, arg)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}

	var files []File
	for _, name := range names {
		found, err := expand(in, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: %w", arg, ErrNoFiles)
	}
	return files, nil
}

// matchingNames returns the files and folders that an argument names. It is a pattern only if nothing has that very name.
func matchingNames(in checkout.Repo, arg string) ([]string, error) {
	_, err := os.Stat(in.Abs(arg))
	isPattern := err != nil && strings.ContainsAny(arg, "*?[{")
	if !isPattern {
		return []string{arg}, nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(arg))
	return glob(in, base, pattern)
}

// ErrNoFiles is for an argument that stands for no file.
var ErrNoFiles = errors.New("there is no report there; check the path, and that the runner wrote one")

// expand returns a file, or the files in a folder. Runners keep logs and
// screenshots there too, so only a file named like a report has to be one.
func expand(in checkout.Repo, name string) ([]File, error) {
	info, err := os.Stat(in.Abs(name))
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []File{{Path: in.Abs(name), Name: name}}, nil
	}

	names, err := glob(in, name, "**", doublestar.WithFilesOnly())
	if err != nil {
		return nil, err
	}
	var files []File
	for _, name := range names {
		file := File{Path: in.Abs(name), Name: name, Maybe: !isNamedLikeReport(name)}
		if file.Maybe && !isRegularFile(file.Path) {
			continue // Reading a pipe could wait for ever.
		}
		files = append(files, file)
	}
	return files, nil
}

func isNamedLikeReport(name string) bool {
	isHidden := strings.HasPrefix(filepath.Base(name), ".")
	return !isHidden && slices.Contains(reportExtensions, strings.ToLower(filepath.Ext(name)))
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// glob returns the names below base that match a pattern, in order, without any in sickbay's own folder.
func glob(in checkout.Repo, base, pattern string, options ...doublestar.GlobOption) ([]string, error) {
	options = append(options, doublestar.WithFailOnIOErrors())
	matches, err := doublestar.Glob(os.DirFS(in.Abs(base)), pattern, options...)
	if err != nil {
		return nil, err
	}

	var names []string
	for _, match := range matches {
		inOwnFolder := strings.Contains("/"+match+"/", "/"+checkout.OwnFolder+"/")
		if !inOwnFolder {
			names = append(names, filepath.Join(base, match))
		}
	}
	slices.Sort(names)
	return names, nil
}

// withoutPath drops the path from an error, for a message that names the file already.
func withoutPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoFiles
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
