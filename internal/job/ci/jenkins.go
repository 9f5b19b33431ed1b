package ci

import (
	"cmp"
	"path"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
)

func readJenkins(env process.Env) Job {
	gitBranch := strings.TrimPrefix(env.Get("GIT_BRANCH"), "origin/")
	j := Job{
		Name: env.Get("STAGE_NAME"),
		Origin: result.Origin{
			Run:         env.Get("BUILD_TAG"),
			Attempt:     1, // A re-run is another build, and a matrix's cells look alike.
			URL:         env.Get("BUILD_URL"),
			Commit:      env.Get("GIT_COMMIT"),
			PullRequest: env.Get("CHANGE_ID"),
			Target:      env.Get("CHANGE_TARGET"),
			Branch:      cmp.Or(env.Get("CHANGE_BRANCH"), env.Get("BRANCH_NAME"), gitBranch),
			Workflow:    env.Get("JOB_NAME"),
		},
	}

	// A multibranch pipeline has a job for each branch, in a folder of the pipeline's name.
	isMultibranch := env.Get("BRANCH_NAME") != ""
	if isMultibranch && j.Workflow != "" {
		j.Workflow = path.Dir(j.Workflow)
	}

	gerritChange := env.Get("GERRIT_CHANGE_NUMBER")
	if gerritChange != "" && env.Get("GERRIT_EVENT_TYPE") != "change-merged" {
		j.PullRequest = gerritChange
		j.Target = env.Get("GERRIT_BRANCH")
		j.Branch = "changes/" + gerritChange
	}
	if owner := env.Get("CHANGE_FORK"); owner != "" {
		j.Branch = forkBranch(owner, j.Branch)
	}
	if env.Get("TAG_NAME") != "" {
		j.Branch = ""
	}
	if j.PullRequest == "" {
		j.Event = result.EventPush
	}
	return j
}
