package history

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// Notes are what people have said of a suite's tests.
type Notes struct {
	owners map[string][]string // by scope
	labels map[string][]string // by ID
}

// Notes returns a suite's owners and labels.
func (s Service) Notes(ctx context.Context, suite string) (n Notes, err error) {
	if err = access.Require(ctx, model.RoleRead, suite); err == nil {
		n.owners, err = s.Store.Owners(ctx, suite)
	}
	if err == nil {
		n.labels, err = s.Store.Labels(ctx, suite)
	}
	return n, err
}

// Describe gives a test its owners and labels.
func (n Notes) Describe(test model.Named) model.Described {
	return model.Described{Named: test, Owners: n.owners[test.Scope], Labels: n.labels[test.ID]}
}

// EditLabels changes a test's labels.
func (s Service) EditLabels(ctx context.Context, in api.LabelsIn) (api.Labels, error) {
	err := access.Require(ctx, model.RoleManage, in.Suite)
	for _, label := range slices.Concat(in.Body.Add, in.Body.Remove) {
		err = cmp.Or(err, model.CheckLabel(label))
	}
	if err != nil {
		return api.Labels{}, err
	}
	catalog, err := s.Store.Catalog(ctx, in.Suite)
	if err != nil || catalog.Latest(in.Test) == nil {
		return api.Labels{}, cmp.Or(err, refusal.NotFound("the suite %s has no test %s", in.Suite, in.Test))
	}
	var labels map[string][]string
	err = s.Store.Write(ctx, func(w store.Writer) (err error) {
		if err = s.Label(ctx, w, in); err == nil {
			labels, err = w.Labels(ctx, in.Suite)
		}
		return err
	})
	return api.Labels{TestID: in.Test, Labels: labels[in.Test]}, err
}

// Label makes an edit of labels in a transaction, and logs what that changes. It checks no rights.
func (s Service) Label(ctx context.Context, w store.Writer, in api.LabelsIn) (err error) {
	set := func(label, action string, on bool) error {
		changed, err := w.SetLabel(ctx, in.Suite, in.Test, label, on)
		if !changed {
			return err
		}
		return access.Log(ctx, w, model.Event{Suite: in.Suite, Change: access.Change(ctx, s.Now(), in.Body.Reason), Action: action, Subject: in.Test, Detail: label})
	}
	for _, label := range in.Body.Add {
		err = cmp.Or(err, set(label, "label.add", true))
	}
	for _, label := range in.Body.Remove {
		err = cmp.Or(err, set(label, "label.remove", false))
	}
	return err
}
