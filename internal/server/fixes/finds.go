package fixes

import (
	"cmp"
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
)

// checkHunt refuses the note of a hunt whose run is faulty, or is not its caller's.
func checkHunt(ctx context.Context, in api.AddTriageIn) error {
	origin := in.Body.HuntedIn
	if origin == nil {
		return nil
	}
	if err := partfile.CheckOrigin(*origin); err != nil {
		return err
	}
	return access.RequireOrigin(ctx, model.RoleUpload, in.Suite, *origin)
}

// admitFind reports whether a note counts as evidence that its test is flaky, whatever its sender says.
// It does if it is a find of a trusted hunt on the trunk.
func admitFind(ctx context.Context, suite model.Suite, note api.NewTriage) bool {
	origin := note.HuntedIn
	if origin == nil || note.Classification == triage.Broken {
		return false
	}
	trusted := access.AdmitOrigin(ctx, origin)

	// A suite learns its default branch from its first trusted run, and a hunt may come before that.
	suite.DefaultBranch = cmp.Or(suite.DefaultBranch, origin.DefaultBranch)
	return trusted && health.NewRun(*origin, suite.Trunk()).OnDefaultBranch
}
