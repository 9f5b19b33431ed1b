package ci

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
)

func gitlab(env process.Env) Job {
	j := Job{Origin: result.Origin{
		Run: env.Get("CI_PIPELINE_ID"), Job: env.Get("CI_JOB_ID"), Attempt: fromZero(env.Get("CI_JOB_RETRY_COUNT")), URL: env.Get("CI_JOB_URL"),
		Commit: env.Get("CI_COMMIT_SHA"), Head: env.Get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), PullRequest: env.Get("CI_MERGE_REQUEST_IID"),
		Branch: cmp.Or(env.Get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), env.Get("CI_COMMIT_BRANCH")),
		Target: env.Get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), DefaultBranch: env.Get("CI_DEFAULT_BRANCH"),
		Event: map[string]result.Trigger{"push": result.EventPush, "schedule": result.EventSchedule}[env.Get("CI_PIPELINE_SOURCE")],
	}}
	if j.PullRequest != "" { // the variable is not set where there are no labels
		j.Labels, j.BaseCommit = SplitLabels(env.Get("CI_MERGE_REQUEST_LABELS")), env.Get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
	}
	// The legs of a matrix are numbered like shards, but their names end in their values: "test: [3.12, mysql]".
	if j.Name = env.Get("CI_JOB_NAME"); !strings.HasSuffix(j.Name, "]") {
		j.Shard = result.NewShard(number(env.Get("CI_NODE_INDEX")), number(env.Get("CI_NODE_TOTAL")))
		j.Name = strings.TrimSpace(strings.TrimSuffix(j.Name, j.Shard.String()))
	}
	if from := env.Get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"); from != "" && from != env.Get("CI_MERGE_REQUEST_PROJECT_ID") {
		owner, _, _ := strings.Cut(env.Get("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"), "/")
		j.Branch = inFork(owner, j.Branch)
		// Its pipeline runs in the fork, unless a member of the parent project starts it there.
		if env.Get("CI_PROJECT_ID") != env.Get("CI_MERGE_REQUEST_PROJECT_ID") {
			j.InFork = true
			j.BaseRepository = env.Get("CI_MERGE_REQUEST_PROJECT_URL")
		}
	}
	if env.Get("CI_PIPELINE_SOURCE") == "parent_pipeline" { // whose jobs are not those of the project's own file
		j.Workflow = "child pipeline"
	}
	if env.Get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" {
		j.Event = result.EventMergeQueue
	}
	return j
}

func buildkite(env process.Env) Job {
	j := Job{Name: env.Get("BUILDKITE_STEP_KEY"), Origin: result.Origin{
		Run: env.Get("BUILDKITE_BUILD_ID"), Job: env.Get("BUILDKITE_JOB_ID"), Attempt: fromZero(env.Get("BUILDKITE_RETRY_COUNT")),
		URL: env.Get("BUILDKITE_BUILD_URL"), Commit: env.Get("BUILDKITE_COMMIT"), DefaultBranch: env.Get("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
		Shard: result.NewShard(fromZero(env.Get("BUILDKITE_PARALLEL_JOB")), number(env.Get("BUILDKITE_PARALLEL_JOB_COUNT"))),
		Event: map[string]result.Trigger{"webhook": result.EventPush, "schedule": result.EventSchedule}[env.Get("BUILDKITE_SOURCE")],
	}}
	j.Workflow = env.Get("BUILDKITE_PIPELINE_SLUG")
	if j.Name == "" && j.Shard.Count == 0 { // a shard's label may hold its number
		j.Name = env.Get("BUILDKITE_LABEL")
	}
	if env.Get("BUILDKITE_TAG") == "" {
		j.Branch = env.Get("BUILDKITE_BRANCH")
	}
	if pr := env.Get("BUILDKITE_PULL_REQUEST"); pr != "" && pr != "false" {
		j.Event, j.PullRequest, j.Target = result.EventPullRequest, pr, env.Get("BUILDKITE_PULL_REQUEST_BASE_BRANCH")
		j.Labels = SplitLabels(env.Get("BUILDKITE_PULL_REQUEST_LABELS"))
		if from := ownerOf(env.Get("BUILDKITE_PULL_REQUEST_REPO")); from != "" && !strings.EqualFold(from, ownerOf(env.Get("BUILDKITE_REPO"))) {
			j.Branch = inFork(from, j.Branch)
		}
	}
	return j
}

// ownerOf returns the segment before the name in a repository's address, in any of git's forms.
func ownerOf(address string) string {
	segments := strings.FieldsFunc(address, func(c rune) bool { return c == '/' || c == ':' })
	if len(segments) < 2 {
		return ""
	}
	return segments[len(segments)-2]
}

func circleCI(env process.Env) Job {
	j := Job{Name: env.Get("CIRCLE_JOB"), Origin: result.Origin{
		Run: env.Get("CIRCLE_WORKFLOW_ID"), Job: env.Get("CIRCLE_BUILD_NUM"), URL: env.Get("CIRCLE_BUILD_URL"),
		Commit: env.Get("CIRCLE_SHA1"), Branch: env.Get("CIRCLE_BRANCH"), PullRequest: env.Get("CIRCLE_PR_NUMBER"),
		Shard: result.NewShard(fromZero(env.Get("CIRCLE_NODE_INDEX")), number(env.Get("CIRCLE_NODE_TOTAL"))),
	}}
	switch link := env.Get("CIRCLE_PULL_REQUEST"); {
	case j.PullRequest != "": // which only a fork's has
		j.Branch = inFork(env.Get("CIRCLE_PR_USERNAME"), j.Branch)
	case link != "":
		j.PullRequest = path.Base(link)
	default:
		j.Event = result.EventPush
	}
	return j
}

func jenkins(env process.Env) Job {
	j := Job{Name: env.Get("STAGE_NAME"), Origin: result.Origin{
		Run: env.Get("BUILD_TAG"), Attempt: 1, // a re-run is another build, and a matrix's cells look alike
		URL: env.Get("BUILD_URL"), Commit: env.Get("GIT_COMMIT"),
		PullRequest: env.Get("CHANGE_ID"), Target: env.Get("CHANGE_TARGET"),
		Branch: cmp.Or(env.Get("CHANGE_BRANCH"), env.Get("BRANCH_NAME"), strings.TrimPrefix(env.Get("GIT_BRANCH"), "origin/")),
	}}
	j.Workflow = env.Get("JOB_NAME")
	if env.Get("BRANCH_NAME") != "" && j.Workflow != "" { // a multibranch pipeline has a job for each branch, in a folder of its name
		j.Workflow = path.Dir(j.Workflow)
	}
	if change := env.Get("GERRIT_CHANGE_NUMBER"); change != "" && env.Get("GERRIT_EVENT_TYPE") != "change-merged" {
		j.PullRequest, j.Target, j.Branch = change, env.Get("GERRIT_BRANCH"), "changes/"+change
	}
	if owner := env.Get("CHANGE_FORK"); owner != "" {
		j.Branch = inFork(owner, j.Branch)
	}
	if env.Get("TAG_NAME") != "" {
		j.Branch = ""
	}
	if j.PullRequest == "" {
		j.Event = result.EventPush
	}
	return j
}

func azure(env process.Env) Job {
	j := Job{Name: env.Get("SYSTEM_PHASENAME"), Origin: result.Origin{
		Run: env.Get("BUILD_BUILDID"), Job: env.Get("SYSTEM_JOBID"), Attempt: number(env.Get("SYSTEM_JOBATTEMPT")),
		URL:    env.Get("SYSTEM_COLLECTIONURI") + url.PathEscape(env.Get("SYSTEM_TEAMPROJECT")) + "/_build/results?buildId=" + env.Get("BUILD_BUILDID"),
		Commit: env.Get("BUILD_SOURCEVERSION"), Head: env.Get("SYSTEM_PULLREQUEST_SOURCECOMMITID"),
		PullRequest: cmp.Or(env.Get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"), env.Get("SYSTEM_PULLREQUEST_PULLREQUESTID")),
		Target:      branchOf(env.Get("SYSTEM_PULLREQUEST_TARGETBRANCH")),
		Event: map[string]result.Trigger{
			"IndividualCI": result.EventPush, "BatchedCI": result.EventPush, "Schedule": result.EventSchedule,
		}[env.Get("BUILD_REASON")],
	}}
	j.Workflow = cmp.Or(env.Get("SYSTEM_DEFINITIONID"), env.Get("BUILD_DEFINITIONNAME"))
	if ref := cmp.Or(env.Get("SYSTEM_PULLREQUEST_SOURCEBRANCH"), env.Get("BUILD_SOURCEBRANCH")); !strings.HasPrefix(ref, "refs/tags/") {
		j.Branch = branchOf(ref)
	}
	if strings.EqualFold(env.Get("SYSTEM_PULLREQUEST_ISFORK"), "true") {
		j.Branch = inFork(ownerOf(env.Get("SYSTEM_PULLREQUEST_SOURCEREPOSITORYURI")), j.Branch)
	}
	// The legs of a matrix are numbered like slices, but have names of their own.
	position := env.Get("SYSTEM_JOBPOSITIONINPHASE")
	if leg := env.Get("SYSTEM_JOBNAME"); leg == "Job"+position || leg == "__default" || leg == "" {
		j.Shard = result.NewShard(number(position), number(env.Get("SYSTEM_TOTALJOBSINPHASE")))
	} else {
		j.Name = strings.TrimSpace(j.Name + " " + leg)
	}
	return j
}
