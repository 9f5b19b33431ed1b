// Package ci reads what CI platforms, git and a runner's own flags say of a job.
package ci

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// A Job is what is known of where a command runs.
type Job struct {
	result.Origin
	// Name is the job's, the same in all its shards.
	Name string
	// Labels are the pull request's when the run began, or nil if CI does not say.
	Labels []string
	// BaseCommit is the target's commit that the pull request was compared with, if CI says.
	BaseCommit string
	// BaseRepository is the address of the repository that has the target, where the checkout's origin is a fork of it.
	BaseRepository string
	// InFork means that the checkout's origin is a fork, whose branches are not the base's.
	InFork bool
	// StartedFor is the branch that CI started the job for. Branch differs from it if the job checked out another commit.
	StartedFor string
}

// GitHub is the name of that platform.
const GitHub = "github"

// Targets returns the branch that the job's code would be merged into, or the guesses at it.
func (j Job) Targets() []string {
	if target := cmp.Or(j.Target, j.DefaultBranch); target != "" {
		return []string{target}
	}
	return []string{"main", "master"}
}

// Proposed reports whether the job tests a change that is yet to be merged. A push to
// any branch but the default is one, since its checks can stand for a pull request's.
func (j Job) Proposed() bool {
	switch j.Event {
	case result.EventPullRequest:
		return true
	case result.EventMergeQueue, result.EventSchedule:
		return false
	case result.EventPush:
		// What a merged workflow checks out is its own choice.
		if j.OtherCommit {
			return !slices.Contains(j.Targets(), j.StartedFor)
		}
		return !slices.Contains(j.Targets(), j.Branch)
	default:
		return j.Platform != "" && !slices.Contains(j.Targets(), j.Branch)
	}
}

// SplitLabels reads labels with commas between them. It never returns nil.
func SplitLabels(text string) []string {
	labels := []string{}
	for label := range strings.SplitSeq(text, ",") {
		labels = append(labels, strings.TrimSpace(label))
	}
	return labels
}

// Each platform, and the variable that gives it away.
var platforms = []struct {
	name, marker string
	read         func(process.Env) Job
}{
	{GitHub, "GITHUB_ACTIONS", github},
	{"gitlab", "GITLAB_CI", gitlab},
	{"buildkite", "BUILDKITE", buildkite},
	{"circleci", "CIRCLECI", circleCI},
	{"azure", "TF_BUILD", azure},
	{"jenkins", "JENKINS_URL", jenkins},
}

// Platform returns the name of the one that this job is on, or "".
func Platform(env process.Env) string {
	for _, p := range platforms {
		if marker := env.Get(p.marker); marker != "" && marker != "false" {
			return p.name
		}
	}
	return ""
}

// Read returns what CI says of this job. Git fills in the rest.
func Read(env process.Env, tree checkout.Checkout) (j Job) {
	for _, p := range platforms {
		if p.name == Platform(env) {
			j = p.read(env)
			j.Platform = p.name
		}
	}
	if j.Platform == "" {
		j.Branch = tree.Branch
	}
	knowsItsQueue := j.Platform == GitHub || j.Platform == "gitlab"
	if j.Event == result.EventPush && !knowsItsQueue && queueBranch.MatchString(j.Branch) {
		j.Event, j.Target = result.EventMergeQueue, result.QueuedFor(j.Branch)
	}
	if j.Event == result.EventMergeQueue {
		j.Branch = j.Target
	}
	j.StartedFor = j.Branch
	j.settleCommit(tree)
	if j.PullRequest != "" {
		j.Head, j.Event = cmp.Or(j.Head, j.Commit), cmp.Or(j.Event, result.EventPullRequest)
	}
	if link, err := url.Parse(j.URL); err == nil && link.User != nil {
		link.User = nil
		j.URL = link.String()
	}
	j.DefaultBranch, j.Dirty = cmp.Or(j.DefaultBranch, tree.DefaultBranch), tree.Dirty
	return j
}

// queueBranch is the whole form of the names that GitHub's merge queue gives its branches.
var queueBranch = regexp.MustCompile(`^gh-readonly-queue/.+/pr-[0-9]+-[0-9a-f]+$`)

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

// NumbersJobs reports whether the platform tells parallel jobs their numbers, so that a job with none is the only one.
func NumbersJobs(env process.Env) bool {
	return slices.Contains([]string{"gitlab", "buildkite", "circleci", "azure"}, Platform(env))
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
