package access

import (
	"context"
	"math"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

// Holders are the tokens and members that have a role in a suite, whether in it alone or in all suites.
type Holders struct {
	// Tokens are newest first.
	Tokens  []model.Token
	Members []model.Member
}

// Holders returns those with a role in a suite that the caller could revoke or remove.
func (s Service) Holders(ctx context.Context, suite string) (Holders, error) {
	if err := Require(ctx, model.RoleAdmin, suite); err != nil {
		return Holders{}, err
	}
	everything := api.Paging{Limit: math.MaxInt32}
	tokens, err := s.List(ctx, everything)
	if err != nil {
		return Holders{}, err
	}
	members, err := s.Members(ctx, everything)
	if err != nil {
		return Holders{}, err
	}
	return holdersIn(suite, tokens.Items, members.Items), nil
}

func holdersIn(suite string, tokens []model.Token, members []model.Member) Holders {
	var holders Holders
	for _, token := range slices.Backward(tokens) {
		if len(token.Suites) == 0 || slices.Contains(token.Suites, suite) {
			holders.Tokens = append(holders.Tokens, token)
		}
	}
	for _, member := range members {
		if member.Suite == Everywhere || member.Suite == suite {
			holders.Members = append(holders.Members, member)
		}
	}
	return holders
}
