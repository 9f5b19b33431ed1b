package suites

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// EditLabels changes a test's labels.
func (s Service) EditLabels(ctx context.Context, in api.LabelsIn) (api.Labels, error) {
	err := access.Require(ctx, model.RoleManage, in.Suite)
	for _, label := range slices.Concat(in.Body.Add, in.Body.Remove) {
		err = cmp.Or(err, model.CheckLabel(label))
	}
	if err != nil {
		return api.Labels{}, err
	}
	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil || catalog.Latest(in.Test) == nil {
		return api.Labels{}, cmp.Or(err, refusal.NotFound("the suite %s has no test %s", in.Suite, in.Test))
	}
	var labels map[string][]string
	err = s.changes.Make(ctx, in.Suite, func(c change.Tx) (err error) {
		if err = c.Label(ctx, in.Test, in.Body.Add, in.Body.Remove, in.Body.Reason); err == nil {
			labels, err = c.Labels(ctx, in.Suite)
		}
		return err
	})
	return api.Labels{TestID: in.Test, Labels: labels[in.Test]}, err
}
