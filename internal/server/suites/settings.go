package suites

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// Suites returns a page of the suites that the caller can read.
func (s Service) Suites(ctx context.Context, in api.Paging) (page api.Page[model.Suite], _ error) {
	if err := access.RequireRole(ctx, model.RoleRead); err != nil {
		return page, err
	}
	all, err := s.store.Suites(ctx)
	if err != nil {
		return page, err
	}
	return api.PageOf(slices.DeleteFunc(all, func(suite model.Suite) bool { return !access.From(ctx).May(model.RoleRead, suite.ID) }), in)
}

// Suite returns a suite's settings, which are the defaults until it is used.
func (s Service) Suite(ctx context.Context, in api.InSuite) (model.Suite, error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return model.Suite{}, err
	}
	suite, _, err := s.store.Suite(ctx, in.Suite)
	return suite, err
}

// UpdateSuite changes a suite's settings. Turning a state off ends its rules.
func (s Service) UpdateSuite(ctx context.Context, in api.UpdateSuiteIn) (suite model.Suite, _ error) {
	edit := in.Body
	settings := edit.Model()
	if err := cmp.Or(access.Require(ctx, model.RoleAdmin, in.Suite), refusal.CheckName("a branch", *cmp.Or(edit.DefaultBranch, new(""))), model.CheckAutomations(settings.Automations)); err != nil {
		return suite, err
	}
	err := s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		var changes []string
		if suite, changes = edited(c.Suite, settings); changes == nil {
			return nil
		}
		if err := cmp.Or(checkTrusts(ctx, suite.Trusts, c.Suite.Trusts), s.automate(ctx, c, suite)); err != nil {
			return err
		}
		off := func(state model.State) bool { return !slices.Contains(suite.States, state) }
		doomed := slices.DeleteFunc(c.Active, func(r model.Rule) bool { return !off(model.StateOf(r.Action)) || orphaned(r, suite) })
		if slices.ContainsFunc(c.Suite.States, off) && !edit.Confirm {
			return refusal.Conflict("turning a state off ends its rules for good, and that is %d now; it needs confirming", len(doomed))
		}
		for _, r := range doomed {
			if _, err := c.End(ctx, r, "the suite no longer allows tests to be "+string(model.StateOf(r.Action))); err != nil {
				return err
			}
		}
		return cmp.Or(c.SaveSuite(ctx, suite), c.Log(ctx, "suite.update", suite.ID, strings.Join(changes, "; "), edit.Reason))
	})
	return suite, err
}

// edited returns a suite with an edit, and what that changes in words.
func edited(s model.Suite, edit model.Settings) (_ model.Suite, changes []string) {
	set(&changes, "defaultBranch", &s.DefaultBranch, edit.DefaultBranch)
	set(&changes, "retentionDays", &s.RetentionDays, edit.RetentionDays)
	set(&changes, "publicSnapshot", &s.PublicSnapshot, edit.PublicSnapshot)
	if edit.Trusts != nil {
		set(&changes, "trusts", &s.Trusts, &edit.Trusts)
	}
	if edit.States != nil {
		set(&changes, "states", &s.States, new(slices.Compact(slices.Sorted(slices.Values(edit.States)))))
	}
	if edit.Automations != nil {
		set(&changes, "automations", &s.Automations, &edit.Automations)
	}
	set(&changes, "reminders", &s.Reminders, edit.Reminders)
	return s, changes
}

func set[T any](changes *[]string, name string, setting, value *T) {
	if value == nil {
		return
	}
	from, _ := jsoncodec.Marshal(setting) // they are plain data
	if to, _ := jsoncodec.Marshal(value); !bytes.Equal(from, to) {
		*changes, *setting = append(*changes, fmt.Sprintf("%s from %s to %s", name, from, to)), *value
	}
}
