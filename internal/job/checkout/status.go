package checkout

import (
	"cmp"
	"context"
	"strings"
)

// A Checkout is what git says of the working tree. Outside a repository it is empty.
type Checkout struct {
	Commit, Branch, DefaultBranch string
	// Dirty means that a tracked file differs from the commit. Reports and other new files do not count.
	Dirty bool
	// ChangedFile is the first such file.
	ChangedFile string
}

// Checkout asks git for the state of the working tree. What git cannot say is left empty.
func (r Repo) Checkout(ctx context.Context) Checkout {
	// The two git commands run at the same time, since every job waits for them.
	defaultBranch := make(chan string, 1)
	go func() { defaultBranch <- r.defaultBranch(ctx) }()

	status, _ := r.Git(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-ahead-behind")
	state := parseStatus(status)
	state.DefaultBranch = <-defaultBranch
	return state
}

// parseStatus reads git's porcelain status. That has headers such as "# branch.head main", and a line for each change.
func parseStatus(status string) Checkout {
	var state Checkout
	for line := range strings.Lines(status) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "# ")
		if !isHeader {
			state.Dirty = true
			state.ChangedFile = cmp.Or(state.ChangedFile, pathOfChange(line))
			continue
		}

		key, value, _ := strings.Cut(header, " ")
		switch {
		case key == "branch.oid" && value != "(initial)":
			state.Commit = value
		case key == "branch.head" && value != "(detached)":
			state.Branch = value
		}
	}
	return state
}

// pathOfChange returns the path in a line of the status. The kind of change, which starts it, says how many fields come first.
func pathOfChange(line string) string {
	const modified, renamed, unmerged = '1', '2', 'u'
	fieldsBefore := map[byte]int{modified: 8, renamed: 9, unmerged: 10}[line[0]]
	fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", fieldsBefore+1)
	path, _, _ := strings.Cut(fields[len(fields)-1], "\t") // A renamed file's former path follows.
	return path
}

// defaultBranch returns the branch that the origin's HEAD points to, or else main or master, whichever the clone has.
func (r Repo) defaultBranch(ctx context.Context) string {
	// Each line has a ref's name, and its target if it is a symbolic ref. Git lists the refs in this same order.
	listed, _ := r.Git(ctx, "for-each-ref", "--format=%(refname:lstrip=2) %(symref:lstrip=3)",
		"refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD")

	branch := ""
	for line := range strings.Lines(listed) {
		name, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case target != "":
			branch = target
		case branch == "" && name != "origin/HEAD":
			branch = name
		}
	}
	return branch
}
