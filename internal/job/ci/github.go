package ci

import (
	"cmp"
	"encoding/json"
	"os"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
)

// A githubEvent is what is needed of the payload that started a workflow.
type githubEvent struct {
	Number     int `json:"number"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	PullRequest struct {
		Number int `json:"number"`
		Labels []struct {
			Name string `json:"name"`
		} `json:"labels"`
		Base struct {
			SHA string `json:"sha"`
			Ref string `json:"ref"`
		} `json:"base"`
		Head struct {
			SHA  string `json:"sha"`
			Repo struct {
				FullName string `json:"full_name"`
			} `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

func github(env process.Env) Job {
	var event githubEvent
	if data, err := os.ReadFile(env.Get("GITHUB_EVENT_PATH")); err == nil { // a container may lack it
		_ = json.Unmarshal(data, &event)
	}
	repository := env.Get("GITHUB_REPOSITORY")
	j := Job{Name: env.Get("GITHUB_JOB"), Origin: result.Origin{
		Run: env.Get("GITHUB_RUN_ID"), Attempt: number(env.Get("GITHUB_RUN_ATTEMPT")),
		Commit: env.Get("GITHUB_SHA"), DefaultBranch: event.Repository.DefaultBranch,
		URL: cmp.Or(env.Get("GITHUB_SERVER_URL"), "https://github.com") + "/" + repository + "/actions/runs/" + env.Get("GITHUB_RUN_ID"),
	}}
	// The file's path is the better name, since two workflows may have the same title.
	file, _, _ := strings.Cut(env.Get("GITHUB_WORKFLOW_REF"), "@")
	j.Workflow = cmp.Or(strings.TrimPrefix(file, repository+"/"), env.Get("GITHUB_WORKFLOW"))
	if env.Get("GITHUB_REF_TYPE") != "tag" {
		j.Branch = cmp.Or(env.Get("GITHUB_REF_NAME"), branchOf(env.Get("GITHUB_REF")))
	}
	switch name := env.Get("GITHUB_EVENT_NAME"); {
	case name == "push":
		j.Event = result.EventPush
	case name == "schedule":
		j.Event, j.DefaultBranch = result.EventSchedule, cmp.Or(j.DefaultBranch, j.Branch)
	case name == "merge_group":
		j.Event, j.Target = result.EventMergeQueue, cmp.Or(branchOf(event.MergeGroup.BaseRef), result.QueuedFor(j.Branch))
	case strings.HasPrefix(name, "pull_request"):
		pr := event.PullRequest
		if n := cmp.Or(pr.Number, event.Number, number(strings.TrimSuffix(strings.TrimPrefix(j.Branch, "refs/pull/"), "/merge"))); n > 0 {
			j.PullRequest = strconv.Itoa(n)
		}
		j.Event, j.Head, j.Branch, j.Target = result.EventPullRequest, pr.Head.SHA, env.Get("GITHUB_HEAD_REF"), cmp.Or(env.Get("GITHUB_BASE_REF"), pr.Base.Ref)
		if j.BaseCommit = pr.Base.SHA; pr.Labels != nil {
			j.Labels = []string{}
		}
		for _, label := range pr.Labels {
			j.Labels = append(j.Labels, label.Name)
		}
		// Where the payload does not say, a branch that has its target's name can only be a fork's.
		from := pr.Head.Repo.FullName
		if unsaid := from == "" && (j.Branch == j.Target || j.Branch == j.DefaultBranch); unsaid || from != "" && !strings.EqualFold(from, repository) {
			owner, _, _ := strings.Cut(from, "/")
			j.Branch = inFork(owner, j.Branch)
		}
	}
	return j
}
