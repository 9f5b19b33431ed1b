package ci_test

import (
	"os"
	"os/exec"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/ci"
)

func TestBaseAtHand(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repo := checkout.Repo{Root: t.TempDir()}
	setUp := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b main
		git config user.name a; git config user.email a@example.com
		add() { git commit -q --allow-empty -m "$1"; git tag "$1"; }
		add pushed; git update-ref refs/remotes/origin/main HEAD; add second
		git checkout -q -b topic; add head; git checkout -q main; add third
		git checkout -q --detach; git merge -q --no-ff -m merge topic; git tag merge`)
	setUp.Dir = repo.Root
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	hash := func(tag string) string { return repo.Commit(t.Context(), tag) }
	job := func(platform string, event result.Trigger, branch, commit string) ci.Job {
		origin := result.Origin{Platform: platform, Event: event, Branch: branch, Commit: hash(commit), DefaultBranch: "main"}
		if event == result.EventPullRequest {
			origin.Head = hash("head")
		}
		return ci.Job{Origin: origin}
	}
	after := func(before string, j ci.Job) ci.Job {
		j.Before = hash(before)
		return j
	}
	dirty := job("", "", "main", "third")
	dirty.Dirty = true

	for name, c := range map[string]struct {
		job    ci.Job
		base   string
		isSure bool
	}{
		"a push of two commits":         {after("pushed", job(ci.GitHub, result.EventPush, "main", "third")), "pushed", true},
		"a push that names nothing":     {job(ci.GitHub, result.EventPush, "main", "third"), "second", true},
		"a push to another branch":      {after("second", job(ci.GitHub, result.EventPush, "topic", "head")), "pushed", false},
		"the merge queue":               {after("third", job(ci.GitHub, result.EventMergeQueue, "main", "merge")), "third", true},
		"a pull request's merge":        {job(ci.GitHub, result.EventPullRequest, "topic", "merge"), "third", true},
		"a pull request's head":         {job(ci.GitHub, result.EventPullRequest, "topic", "head"), "pushed", false},
		"a branch of unpushed commits":  {job("", "", "topic", "head"), "second", true},
		"a branch with none of its own": {job("", "", "fresh", "third"), "third", true},
		"uncommitted changes":           {dirty, "third", true},
		"the first commit":              {job("", "", "main", "pushed"), "none", true},
	} {
		if base, isSure := c.job.BaseAtHand(t.Context(), repo); base != hash(c.base) || isSure != c.isSure {
			t.Errorf("%s: got %.7s and %v, want %s and %v", name, base, isSure, c.base, c.isSure)
		}
	}
}
