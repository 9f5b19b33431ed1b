package suites

import (
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// EditLabels adds and removes labels of a test, and returns all that it then has.
// An edit names only the labels that it changes, so it needs no version, and undoes no one else's.
func (s Service) EditLabels(ctx context.Context, in api.LabelsIn) (api.Labels, error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return api.Labels{}, err
	}
	if err := model.CheckLabels(in.Body.Add, in.Body.Remove); err != nil {
		return api.Labels{}, err
	}
	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil {
		return api.Labels{}, err
	}
	in.Test = catalog.PresentID(in.Test)
	if catalog.Latest(in.Test) == nil {
		return api.Labels{}, refusal.NotFound("the suite %s has no test %s", in.Suite, in.Test)
	}

	var labels map[string][]string
	err = s.changes.Make(ctx, in.Suite, func(tx change.Tx) (err error) {
		if err := tx.Label(ctx, in.Test, in.Body.Add, in.Body.Remove, in.Body.Reason); err != nil {
			return err
		}
		for _, id := range catalog.LiteralIDsOf(in.Test) {
			if err := tx.Label(ctx, id, nil, in.Body.Remove, in.Body.Reason); err != nil {
				return err
			}
		}
		labels, err = tx.DB.Labels(ctx, in.Suite)
		return err
	})
	return api.Labels{TestID: in.Test, Labels: catalog.ByPresentID(labels)[in.Test]}, err
}
