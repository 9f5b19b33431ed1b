package query

import (
	"cmp"
	"context"
	"math"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
)

// Statuses has one health for each of a suite's tests: that of the project in which it is worst.
type Statuses struct {
	unwell map[string]health.Status
}

// Of returns a test's health, by its ID.
func (s Statuses) Of(testID string) health.Status {
	return cmp.Or(s.unwell[testID], health.Healthy)
}

// Statuses returns the health of a suite's tests as of a time, or as of now if that is zero.
func (s Service) Statuses(ctx context.Context, suite string, until time.Time) (Statuses, error) {
	in := api.ListHealthIn{InSuite: api.InSuite{Suite: suite}, Until: until, Paging: api.Paging{Limit: math.MaxInt32}}
	unwell, err := s.Health(ctx, in)
	if err != nil {
		return Statuses{}, err
	}
	return worstStatuses(unwell.Items), nil
}

func worstStatuses(unwell []api.TestHealth) Statuses {
	worst := map[string]health.Status{}
	for _, test := range unwell {
		if worst[test.ID] != health.Broken {
			worst[test.ID] = test.Status
		}
	}
	return Statuses{unwell: worst}
}
