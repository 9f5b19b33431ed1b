package ci

import (
	"cmp"
	"net/url"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
)

func readAzure(env process.Env) Job {
	build := env.Get("BUILD_BUILDID")
	projectURL := env.Get("SYSTEM_COLLECTIONURI") + url.PathEscape(env.Get("SYSTEM_TEAMPROJECT"))
	j := Job{
		Name: env.Get("SYSTEM_PHASENAME"),
		Origin: result.Origin{
			Run:         build,
			Job:         env.Get("SYSTEM_JOBID"),
			Attempt:     parseCount(env.Get("SYSTEM_JOBATTEMPT")),
			URL:         projectURL + "/_build/results?buildId=" + build,
			Commit:      env.Get("BUILD_SOURCEVERSION"),
			Head:        env.Get("SYSTEM_PULLREQUEST_SOURCECOMMITID"),
			PullRequest: cmp.Or(env.Get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"), env.Get("SYSTEM_PULLREQUEST_PULLREQUESTID")),
			Target:      branchOf(env.Get("SYSTEM_PULLREQUEST_TARGETBRANCH")),
			Workflow:    cmp.Or(env.Get("SYSTEM_DEFINITIONID"), env.Get("BUILD_DEFINITIONNAME")),
		},
	}

	switch env.Get("BUILD_REASON") {
	case "IndividualCI", "BatchedCI":
		j.Event = result.EventPush
	case "Schedule":
		j.Event = result.EventSchedule
	}

	ref := cmp.Or(env.Get("SYSTEM_PULLREQUEST_SOURCEBRANCH"), env.Get("BUILD_SOURCEBRANCH"))
	if !strings.HasPrefix(ref, "refs/tags/") {
		j.Branch = branchOf(ref)
	}
	if strings.EqualFold(env.Get("SYSTEM_PULLREQUEST_ISFORK"), "true") {
		j.Branch = forkBranch(ownerOf(env.Get("SYSTEM_PULLREQUEST_SOURCEREPOSITORYURI")), j.Branch)
	}

	// The legs of a matrix are numbered like slices, but have names of their own.
	position := env.Get("SYSTEM_JOBPOSITIONINPHASE")
	name := env.Get("SYSTEM_JOBNAME")
	isMatrixLeg := name != "" && name != "__default" && name != "Job"+position
	if isMatrixLeg {
		j.Name = strings.TrimSpace(j.Name + " " + name)
	} else {
		j.Shard = result.NewShard(parseCount(position), parseCount(env.Get("SYSTEM_TOTALJOBSINPHASE")))
	}
	return j
}
