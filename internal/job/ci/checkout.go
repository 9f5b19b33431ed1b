package ci

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// Find returns what CI and git say of this job. A commit, if the user names one, is the one that it tested.
func Find(ctx context.Context, env process.Env, in checkout.Repo, commit string) Job {
	tree := in.Checkout(ctx)
	if commit != "" && Platform(env) != "" && !result.SameCommit(commit, tree.Commit) {
		tree.Commit = commit
		tree.Branch = "" // which is that of another commit
	}
	j := Read(env, tree)
	if !j.OtherCommit {
		return j
	}
	// A job may merge a change with its target by itself, where CI does not. That is still the same change.
	announced := Read(env, checkout.Checkout{DefaultBranch: tree.DefaultBranch})
	head := cmp.Or(announced.Head, announced.Commit)
	parents := in.Parents(ctx, j.Commit)
	i := slices.IndexFunc(parents, func(parent string) bool { return result.SameCommit(parent, head) })
	if announced.Proposed() && len(parents) == 2 && i >= 0 {
		j.Head = parents[i]
		j.Onto = parents[1-i]
		j.Branch = announced.Branch
	}
	return j
}

// settleCommit makes the job's commit the one that it tested, which need not be the one that CI started it for.
func (j *Job) settleCommit(tree checkout.Checkout) {
	announced, tested := j.Commit, tree.Commit
	switch {
	case tested == "":
		// With no checkout, CI's word is all that there is.
	case announced == "", announced == "HEAD", result.SameCommit(announced, tested):
		j.Commit = tested
	case result.SameCommit(j.Head, tested):
		// A workflow may check out a pull request's head in place of the merge.
		j.Commit = tested
	case result.IsCommit(announced):
		j.Commit = tested
		j.Head = ""
		j.OtherCommit = true
		// A pull request keeps its branch, which marks a fork's and is no evidence about any other.
		if j.PullRequest == "" && j.Event != result.EventPullRequest {
			j.Branch = tree.Branch
		}
	}
}

// TestedBranch returns the branch to record the job under.
//
// Git keeps a branch's name through a reset or a commit. So the name does not show
// that another commit than CI's is on the default branch, and such a job gets no branch.
func (j Job) TestedBranch() string {
	defaults := Job{Origin: result.Origin{DefaultBranch: j.DefaultBranch}}.Targets()
	if j.OtherCommit && slices.Contains(defaults, j.Branch) {
		return ""
	}
	return j.Branch
}

// Where each platform keeps the files that say which jobs a build has, unless it is told otherwise.
var definitionFiles = map[string][]string{
	GitHub:      {".github/workflows/*"},
	"gitlab":    {".gitlab-ci.yml", ".gitlab/*.yml", ".gitlab/*/*.yml"},
	"buildkite": {".buildkite/*"},
	"circleci":  {".circleci/*"},
	"azure":     {"azure-pipelines*"},
	"jenkins":   {"Jenkinsfile*"},
}

// Definition returns a digest of a platform's files in a checkout, or "" if it finds none.
func Definition(platform, root string) string {
	sum := sha256.New()
	found := false
	for _, pattern := range definitionFiles[platform] {
		paths, _ := filepath.Glob(filepath.Join(root, pattern)) // an odd root only leaves the definition unknown
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil { // as for a folder
				continue
			}
			found = true
			// Git may change the ends of lines on Windows, and all the jobs of a build must agree.
			sum.Write(bytes.ReplaceAll(data, []byte("\r"), nil))
		}
	}
	if !found {
		return ""
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
