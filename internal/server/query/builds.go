package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

const (
	// mostEarlierBuilds is how many builds are returned, and so for how long a job that vanished for no visible reason is missed.
	mostEarlierBuilds = 10
	// mostPartsForBuilds bounds the search for a workflow that seldom runs, among others that run often.
	mostPartsForBuilds = 20_000
)

// EarlierBuilds returns the last trusted builds of a build's workflow, newest first.
//
// They are all of one branch, since branches differ in their jobs: the build's target or its own, or else the default branch.
func (s Service) EarlierBuilds(ctx context.Context, in api.EarlierBuildsIn) ([]gate.EarlierBuild, error) {
	o := in.Body.Origin
	if err := access.RequireOrigin(ctx, model.RoleRead, in.Suite, o); err != nil {
		return nil, err
	}
	if err := partfile.CheckOrigin(o); err != nil {
		return nil, err
	}
	if err := refusal.CheckName("a branch", o.Target); err != nil {
		return nil, err
	}
	suite, _, err := s.store.Suite(ctx, in.Suite)
	if err != nil {
		return nil, err
	}
	trunk := cmp.Or(suite.DefaultBranch, o.DefaultBranch, suite.Trunk())
	// The last of these is for a project that has no branches.
	for _, branch := range slices.Compact([]string{cmp.Or(o.Target, o.Branch, trunk), trunk, ""}) {
		builds, err := s.earlierBuildsOn(ctx, branch, in.Body)
		if err != nil || len(builds) > 0 {
			return builds, err
		}
	}
	return nil, nil
}

// earlierBuildsOn returns those of one branch.
//
// A workflow may have more jobs on a schedule. So a build is held against the other kind only if there is none of its own.
func (s Service) earlierBuildsOn(ctx context.Context, branch string, judged api.EarlierBuildsFor) ([]gate.EarlierBuild, error) {
	o := judged.Origin
	query := store.Query{Suite: o.Suite, Branch: branch, Branchless: branch == "", Trusted: true, Until: o.Started.Add(time.Microsecond)}
	var ownKind, otherKind []gate.EarlierBuild
	seen := map[string]bool{o.Run: true}
	partsRead := 0
	for p, err := range s.store.Parts(ctx, query) {
		if err != nil {
			return nil, err
		}
		partsRead++
		if partsRead > mostPartsForBuilds || len(ownKind) == mostEarlierBuilds || len(seen) > history.LookBack {
			break
		}
		earlier := p.Head.Origin
		if seen[earlier.Run] || !ofSameWorkflow(p.Head, judged) {
			continue
		}
		seen[earlier.Run] = true
		kind := &ownKind
		if (earlier.Event == result.EventSchedule) != (o.Event == result.EventSchedule) {
			kind = &otherKind
		}
		if len(*kind) == mostEarlierBuilds {
			continue
		}
		build, err := s.describeBuild(ctx, earlier)
		if err != nil {
			return nil, err
		}
		*kind = append(*kind, build)
	}
	if len(ownKind) == 0 {
		return otherKind, nil
	}
	return ownKind, nil
}

// ofSameWorkflow reports whether a part shows its build to be of the same workflow as the one that is judged.
// Where CI names no workflow, a build that has no job in common with it is of another.
func ofSameWorkflow(h partfile.Head, judged api.EarlierBuildsFor) bool {
	if h.Origin.Workflow != judged.Origin.Workflow || h.Origin.IsLocal() {
		return false
	}
	if h.Origin.Workflow != "" {
		return true
	}
	job := gate.Slot{Variant: h.Origin.Variant}.WithoutRuntimes()
	return slices.ContainsFunc(judged.Slots, func(slot gate.Slot) bool { return slot.WithoutRuntimes().Variant == job.Variant })
}

// describeBuild reads the build that a trusted part belongs to.
func (s Service) describeBuild(ctx context.Context, o result.Origin) (gate.EarlierBuild, error) {
	build := gate.EarlierBuild{Key: o.Run, Definition: cmp.Or(o.Definition, o.Commit)}
	runs, err := s.history.RunsOf(ctx, o.Suite, o.Run, nil)
	if err != nil {
		return build, err
	}
	var jobs []*gate.RecordedPart
	onlySubsets := true
	for _, r := range runs {
		build.Partial = build.Partial || len(r.Gaps) > 0
		for _, h := range r.Parts {
			onlySubsets = onlySubsets && h.Origin.Subset
			// A job whose part came late, or whose tree was dirty, is untrusted, but it is one of the build's jobs all the same.
			if h.Trusted || (h.Origin.Commit == o.Commit || h.Origin.SameChange(o)) && h.Origin.Event == o.Event {
				jobs = append(jobs, h.Evidence())
			}
		}
	}
	build.Slots = gate.Slots(jobs)
	build.Legs = gate.Legs(jobs)
	build.Partial = build.Partial || onlySubsets
	return build, nil
}
