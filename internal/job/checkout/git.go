package checkout

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"strings"
	"time"

	"sickbay/internal/job/process"
)

// A gitCommand is one run of git at the repository's root.
type gitCommand struct {
	args []string
	// input is git's standard input.
	input string
	// variables are added to git's environment.
	variables []string
}

// run runs git, and returns what it prints. Outside a repository it returns errors.ErrUnsupported.
func (r Repo) run(ctx context.Context, command gitCommand) ([]byte, error) {
	if !isRepositoryRoot(r.Root) {
		return nil, errors.ErrUnsupported
	}

	// A container's user seldom owns the checkout. It is declared safe, since sickbay runs its tests all the same.
	options := []string{"-C", r.Root, "-c", "safe.directory=" + r.Root, "--no-optional-locks"}
	cmd := exec.CommandContext(ctx, "git", append(options, command.args...)...)
	cmd.Env = process.Env(cmd.Environ()).ForChild().With("GIT_TERMINAL_PROMPT=0").With(command.variables...)
	cmd.WaitDelay = time.Second
	if command.input != "" {
		cmd.Stdin = strings.NewReader(command.input)
	}
	return cmd.Output()
}

// Git returns what a git command prints at the root, without the last line's end.
func (r Repo) Git(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, gitCommand{args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// Blob returns a file's content as a commit has it, behind any link. For a missing file it returns fs.ErrNotExist.
func (r Repo) Blob(ctx context.Context, commit, file string) ([]byte, error) {
	out, err := r.run(ctx, gitCommand{
		args:  []string{"cat-file", "--batch=%(objecttype)", "--follow-symlinks"},
		input: commit + ":" + file + "\n",
	})
	if err != nil {
		return nil, err
	}

	// Git prints the object's type on a line, and then its content and a line end.
	content, isFile := bytes.CutPrefix(out, []byte("blob\n"))
	if !isFile {
		return nil, fs.ErrNotExist
	}
	return bytes.TrimSuffix(content, []byte("\n")), nil
}

// Lacks reports whether a commit is known to have nothing at a path.
// A file whose content cannot be had, as in a partial clone, is not lacking.
func (r Repo) Lacks(ctx context.Context, commit, file string) bool {
	listed, err := r.Git(ctx, "--literal-pathspecs", "ls-tree", commit, "--", file)
	return err == nil && listed == ""
}

// Commit returns the hash of the commit that a name stands for in this clone, or "" if it stands for none.
func (r Repo) Commit(ctx context.Context, name string) string {
	commit, _ := r.Git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}
