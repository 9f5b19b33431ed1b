// Package ci reads what CI platforms, git and a runner's own flags say of a job.
package ci

import (
	"cmp"
	"strconv"
	"strings"

	"sickbay/internal/process"
	"sickbay/internal/repo"
	"sickbay/internal/result"
)

// A Job is what is known of where a command runs.
type Job struct {
	result.Origin
	// Name is the job's, the same in all its shards.
	Name string
}

// Each platform, and the variable that gives it away.
var platforms = []struct {
	name, marker string
	read         func(process.Env) Job
}{
	{"github", "GITHUB_ACTIONS", github},
	{"gitlab", "GITLAB_CI", gitlab},
	{"buildkite", "BUILDKITE", buildkite},
	{"circleci", "CIRCLECI", circleCI},
	{"azure", "TF_BUILD", azure},
	{"jenkins", "JENKINS_URL", jenkins},
}

// Read returns what CI says of this job. Git fills in the rest.
func Read(env process.Env, checkout repo.Checkout) (j Job) {
	for _, p := range platforms {
		if marker := env.Get(p.marker); marker != "" && marker != "false" {
			j = p.read(env)
			j.Platform = p.name
			break
		}
	}
	if j.Platform == "" {
		j.Branch = checkout.Branch
	}
	// A workflow may check out a pull request's head in place of the merge.
	if j.Commit == "" || j.Commit == "HEAD" || j.Head != "" && j.Head == checkout.Commit {
		j.Commit = checkout.Commit
	}
	if j.PullRequest != "" {
		j.Head, j.Event = cmp.Or(j.Head, j.Commit), cmp.Or(j.Event, result.EventPullRequest)
	}
	// GitHub's merge queue pushes such a branch, whichever CI then builds it.
	if rest, queued := strings.CutPrefix(j.Branch, "gh-readonly-queue/"); queued && j.Event == result.EventPush && strings.Contains(rest, "/") {
		j.Event, j.Target = result.EventMergeQueue, rest[:strings.LastIndex(rest, "/")]
	}
	if j.Event == result.EventMergeQueue {
		j.Branch = j.Target
	}
	j.DefaultBranch, j.Dirty = cmp.Or(j.DefaultBranch, checkout.DefaultBranch), checkout.Dirty
	return j
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}

// fromZero turns a count from 0, such as of retries, into one from 1. It returns 0 if there is none.
func fromZero(count string) int {
	if count == "" {
		return 0
	}
	return number(count) + 1
}

func branchOf(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// inFork returns the name of a fork's branch.
func inFork(owner, branch string) string {
	if strings.Contains(branch, ":") {
		return branch
	}
	return cmp.Or(owner, "fork") + ":" + branch
}

// ShardOf returns the shard that a test command's own flags ask for.
func ShardOf(command []string) result.Shard {
	flags := map[string]string{}
	for i, word := range command {
		if name, value, joined := strings.Cut(word, "="); joined {
			flags[name] = value
		} else if i+1 < len(command) {
			flags[name] = command[i+1]
		}
	}
	shard, _ := result.ParseShard(flags["--shard"]) // Playwright, Jest and Vitest
	return cmp.Or(shard,
		result.NewShard(number(flags["--group"]), number(flags["--splits"])),          // pytest-split
		result.NewShard(fromZero(flags["--shard-id"]), number(flags["--num-shards"])), // pytest-shard
	)
}
