package access

import (
	"context"

	"sickbay/internal/core/result"
)

// AdmitOrigin corrects what a caller says of its run by what its credential says, and reports whether the run is trusted.
func AdmitOrigin(ctx context.Context, origin *result.Origin) (trusted bool) {
	caller := From(ctx)
	trusted = caller.Trusted && origin.Trustworthy(caller.Owner)
	if caller.Claimed == nil {
		return trusted
	}
	followClaims(origin, caller)
	return trusted && origin.Trustworthy(false)
}

// followClaims puts what a job's OIDC token says of it in place of what the job says of itself.
func followClaims(origin *result.Origin, caller Caller) {
	job := caller.Claimed
	origin.Event = job.Event

	// The claims name the branch that started the job, which says nothing of another commit that it checked out.
	// Only a job that no pull request can control is believed on which branch that is.
	if origin.OtherCommit && caller.Trusted {
		return
	}
	origin.Branch = job.Branch
	if origin.OtherCommit && job.Branch == origin.DefaultBranch {
		origin.Branch = ""
	}
}
