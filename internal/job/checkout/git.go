package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sickbay/internal/job/process"
)

// Git returns what a git command prints at the root, without the last line's end.
func (r Repo) Git(ctx context.Context, args ...string) (string, error) {
	out, err := r.git(ctx, "", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Blob returns a file as a commit has it, behind any link.
func (r Repo) Blob(ctx context.Context, commit, file string) ([]byte, error) {
	out, err := r.git(ctx, commit+":"+file+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	data, found := bytes.CutPrefix(out, []byte("blob\n"))
	if !found {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	return bytes.TrimSuffix(data, []byte("\n")), err
}

// Commit returns the one that a name stands for here, or "".
func (r Repo) Commit(ctx context.Context, name string) string {
	commit, _ := r.Git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}

// Fetch gets one commit from the origin, by its hash or a full ref, and returns it or "". It leaves a full clone full.
func (r Repo) Fetch(ctx context.Context, name string) string {
	if strings.ContainsAny(name, ":*") { // which would make it a refspec that writes
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}
	if shallow, _ := r.Git(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		args = append(args, "--depth=1")
	}
	args = append(args, "--end-of-options", "origin", name)
	_, err := r.Git(ctx, args...)
	// The clone's own credentials go first, since a server refuses a request that has two.
	if authorization := gitHubAuthorization(os.Environ()); err != nil && authorization != nil {
		_, err = r.gitWith(ctx, authorization, "", args)
	}
	if err != nil {
		return ""
	}
	return r.Commit(ctx, "FETCH_HEAD")
}

func (r Repo) git(ctx context.Context, input string, args ...string) ([]byte, error) {
	return r.gitWith(ctx, nil, input, args)
}

// gitWith runs git with some more variables.
func (r Repo) gitWith(ctx context.Context, variables []string, input string, args []string) ([]byte, error) {
	if !exists(filepath.Join(r.Root, ".git")) {
		return nil, errors.ErrUnsupported
	}
	// A container's user seldom owns the checkout, whose tests sickbay runs all the same.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Root, "-c", "safe.directory=" + r.Root, "--no-optional-locks"}, args...)...)
	cmd.Env = process.Env(cmd.Environ()).ForChild().With("GIT_TERMINAL_PROMPT=0").With(variables...)
	cmd.WaitDelay = time.Second
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd.Output()
}

// A Checkout is what git says of the working tree. Outside a repository it is empty.
type Checkout struct {
	Commit, Branch, DefaultBranch string
	// Dirty means that a tracked file differs from the commit. Reports and other new files do not count.
	Dirty bool
}

// Checkout asks git.
func (r Repo) Checkout(ctx context.Context) (c Checkout) {
	refs := make(chan string, 1)
	go func() {
		// In the order of their names, so origin's word comes last.
		listed, _ := r.Git(ctx, "for-each-ref", "--format=%(refname:lstrip=2) %(symref:lstrip=3)", "refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD")
		refs <- listed
	}()
	status, _ := r.Git(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-ahead-behind")
	for line := range strings.Lines(status) {
		switch words := strings.Fields(line); {
		case words[0] != "#":
			c.Dirty = true
		case words[1] == "branch.oid" && words[2] != "(initial)":
			c.Commit = words[2]
		case words[1] == "branch.head" && words[2] != "(detached)":
			c.Branch = words[2]
		}
	}
	for line := range strings.Lines(<-refs) {
		if words := strings.Fields(line); len(words) == 2 || c.DefaultBranch == "" && words[0] != "origin/HEAD" {
			c.DefaultBranch = words[len(words)-1]
		}
	}
	return c
}
