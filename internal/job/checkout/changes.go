package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A ChangedPath is a file that differs between two versions. Before is empty if it was added, and After if it was deleted.
// They differ if git takes it for a rename.
type ChangedPath struct{ Before, After string }

// Changes returns the files that match some pathspecs and differ between two commits.
// If the later commit is "", it stands for the working tree, with the files that git does not track yet.
func (r Repo) Changes(ctx context.Context, earlier, later string, pathspecs []string) ([]ChangedPath, error) {
	// The options undo whatever the user's settings would do to the diff.
	args := []string{"diff", "--name-status", "-z", "--find-renames", "-l5000", "--no-ext-diff", "--end-of-options", earlier}
	if later != "" {
		args = append(args, later)
	}
	diff := gitCommand{args: slices.Concat(args, []string{"--"}, pathspecs)}

	if later == "" {
		folder, err := os.MkdirTemp("", "sickbay-index-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		diff.variables, err = r.indexWithNewFiles(ctx, folder, pathspecs)
		if err != nil {
			return nil, err
		}
	}

	listed, err := r.run(ctx, diff)
	if err != nil {
		return nil, fmt.Errorf("git could not compare the tree with %s: %w", earlier, err)
	}
	return parseChanges(string(listed)), nil
}

// indexWithNewFiles returns the variables under which git sees untracked files too, and so a file that plain mv has moved.
// It works on a copy of the index in a folder, which leaves the user's own as it is.
func (r Repo) indexWithNewFiles(ctx context.Context, folder string, pathspecs []string) ([]string, error) {
	untracked, err := r.Git(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, pathspecs...)...)
	if err != nil || untracked == "" {
		return nil, err
	}
	own, err := r.Git(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	index, err := os.ReadFile(Repo{Dir: r.Root}.Abs(own))
	if err != nil {
		return nil, err
	}
	copied := filepath.Join(folder, "index")
	if err := os.WriteFile(copied, index, 0o600); err != nil {
		return nil, err
	}
	// Git reads the files that are no older than its index, and so misses no edit that a file's time and size would hide.
	if info, err := os.Stat(Repo{Dir: r.Root}.Abs(own)); err == nil {
		_ = os.Chtimes(copied, info.ModTime(), info.ModTime())
	}

	variables := []string{"GIT_INDEX_FILE=" + copied}
	_, err = r.run(ctx, gitCommand{
		args:      []string{"--literal-pathspecs", "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"},
		input:     untracked,
		variables: variables,
	})
	return variables, err
}

// parseChanges reads a list in which a letter for the kind of change comes before each path, or before the two of a rename.
func parseChanges(listed string) (changes []ChangedPath) {
	fields := strings.Split(listed, "\x00")
	for len(fields) >= 3 { // The last is empty.
		kind, path := fields[0], fields[1]
		fields = fields[2:]
		switch {
		case strings.HasPrefix(kind, "R"):
			changes = append(changes, ChangedPath{Before: path, After: fields[0]})
			fields = fields[1:]
		case kind == "A":
			changes = append(changes, ChangedPath{After: path})
		case kind == "D":
			changes = append(changes, ChangedPath{Before: path})
		default:
			changes = append(changes, ChangedPath{Before: path, After: path})
		}
	}
	return changes
}

// Blobs returns the content of some files as a commit has them, with one start of git. It leaves out those that are missing.
func (r Repo) Blobs(ctx context.Context, commit string, files []string) (map[string]string, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.Contains(file, "\n") })
	texts := map[string]string{}
	if len(files) == 0 {
		return texts, nil
	}
	out, err := r.run(ctx, gitCommand{
		args:  []string{"cat-file", "--batch=%(objectsize)"},
		input: commit + ":" + strings.Join(files, "\n"+commit+":") + "\n",
	})
	if err != nil {
		return nil, err
	}

	// For each file git prints its size on a line, and then its content and a line end. For a missing one it prints one line.
	for _, file := range files {
		var header []byte
		header, out, _ = bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil {
			continue
		}
		if size >= len(out) {
			return nil, errors.New("git's output ended within " + file)
		}
		texts[file] = string(out[:size])
		out = out[size+1:]
	}
	return texts, nil
}
