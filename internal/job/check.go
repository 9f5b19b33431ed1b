package job

import (
	"context"
	"errors"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest/entrycheck"
)

// Check lists the command's tests in each lane, and holds the manifest against them. It runs none.
func (j Request) Check(ctx context.Context) (gate.Verdict, error) {
	if len(j.Snapshot.Faults) > 0 {
		return gate.JudgeRules(j.Snapshot), nil
	}
	s, err := j.start()
	if err != nil {
		return gate.Verdict{}, err
	}
	defer s.close()
	if s.runner.ReportsOnly {
		return gate.Verdict{}, errors.New("sickbay cannot tell this command's runner, and reports alone cannot list a suite's tests; name it with --runner")
	}
	listing := entrycheck.Listing{Unlisted: map[*rule.Rule]string{}}
	for lane, part := range map[result.Lane]*result.Part{result.LaneRequired: &listing.Required, result.LaneQuarantine: &listing.Quarantine} {
		spec := s.inLane(lane, true)
		spec.List = true
		e, err := s.aside(ctx, spec)
		if err != nil {
			return gate.Verdict{}, err
		}
		s.Redaction.Rest(&e.Report, j.Snapshot)
		*part = e.Part
		for i, q := range spec.Rules { // which are the snapshot's, or copies of them
			listing.Unlisted[j.Snapshot.Rules[i]] = e.Unlisted[q]
		}
	}
	return entrycheck.Check(j.Snapshot, listing), nil
}
