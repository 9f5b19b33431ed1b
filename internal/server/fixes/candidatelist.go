package fixes

import (
	"context"

	"sickbay/internal/api"
	"sickbay/internal/server/rules"
)

// A CandidateLister returns a page of a suite's rules that could end.
type CandidateLister = func(context.Context, api.ListCandidatesIn) (api.Page[api.ReleaseCandidate], error)

// CandidatesAmong returns the lister of candidates in the registers that a service of rules reads.
func (s Service) CandidatesAmong(registers rules.Service) CandidateLister {
	return func(ctx context.Context, in api.ListCandidatesIn) (api.Page[api.ReleaseCandidate], error) {
		register, err := registers.Register(ctx, in.Suite, false)
		if err != nil {
			return api.Page[api.ReleaseCandidate]{}, err
		}
		candidates, err := s.Candidates(ctx, in.Suite, register)
		if err != nil {
			return api.Page[api.ReleaseCandidate]{}, err
		}

		shown := api.Each(candidates, func(c ReleaseCandidate) api.ReleaseCandidate {
			return api.ReleaseCandidate{Rule: api.RuleOf(c.Rule), Why: c.Why, Verified: c.Verified}
		})
		return api.PageOf(shown, in.Paging)
	}
}
