package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// SetState replaces a test's own rules in one step.
func (s Service) SetState(ctx context.Context, in api.SetStateIn) (out api.StateChange, _ error) {
	target := model.Target{TestID: in.Test}
	if err := cmp.Or(access.Require(ctx, model.RoleManage, in.Suite), checkTarget(target)); err != nil {
		return out, err
	}
	known, err := s.known(ctx, in.Suite, in.Body.Protection)
	if err != nil {
		return out, err
	}
	out.State = in.Body.State
	err = s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		var others []model.Rule
		for _, r := range c.Active {
			if r.TestID != in.Test {
				others = append(others, r)
				continue
			}
			ended, err := c.End(ctx, r, cmp.Or(in.Body.Reason, "the test was set to "+string(out.State)))
			if out.Ended = append(out.Ended, api.RuleOf(ended)); err != nil {
				return err
			}
		}
		if out.StillMatching = api.Each(known.overlapping(target, others), api.RuleOf); out.State == model.Enabled {
			return c.Release(ctx, in.Test)
		}
		action := map[model.State]rule.Action{model.Muted: rule.Mute, model.Skipped: rule.Skip}[out.State]
		created, err := create(ctx, c, api.NewRule{Target: api.TargetOf(target), Action: action, Terms: in.Body.Terms}, known)
		out.Created = new(api.RuleOf(created))
		return err
	})
	return out, err
}

// Tests returns a page of the tests that a suite has recorded, with their states.
func (s Service) Tests(ctx context.Context, in api.ListTestsIn) (page api.Page[api.Test], _ error) {
	notes, err := s.query.Annotations(ctx, in.Suite)
	if err != nil {
		return page, err
	}
	snapshot, err := s.ingest.Snapshot(ctx, api.SnapshotIn{InSuite: in.InSuite, Branch: in.Branch})
	if err != nil {
		return page, err
	}
	known, err := s.known(ctx, in.Suite, nil)
	if err != nil {
		return page, err
	}
	if in.Test != "" {
		known = known.named(in.Test)
	}
	search := strings.ToLower(in.Search)
	known = slices.DeleteFunc(known, func(r *result.Result) bool {
		return search != "" && !strings.Contains(strings.ToLower(r.String()), search)
	})

	list := make([]api.Test, 0, len(known))
	positions, applied := map[string]int{}, rule.Match(snapshot.Grants(nil), known)
	for _, r := range known {
		test := name(r)
		if _, seen := positions[test.ID]; !seen {
			positions[test.ID] = len(list)
			list = append(list, api.Test{Described: api.DescribedOf(notes.Describe(test)), Case: result.NewCase(r), State: model.Enabled})
		}
		t := &list[positions[test.ID]]
		if r.Project != "" {
			t.Projects = append(t.Projects, r.Project)
		}
		if q, _ := applied.For(r); q != nil && t.Rule == "" {
			t.State, t.Rule = model.StateOf(q.Action), q.Source
		}
	}
	return api.PageOf(slices.DeleteFunc(list, func(t api.Test) bool {
		return in.State != "" && t.State != in.State || in.Label != "" && !slices.Contains(t.Labels, in.Label)
	}), in.Paging)
}
