package web

import (
	"cmp"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

type accessPage struct {
	Tokens  []model.Token
	Members []model.Member
	// Created is shown this once.
	Created *api.CreatedToken
}

func showAccess(v *visit) error { return v.showAccess(nil) }

func (v *visit) showAccess(created *api.CreatedToken) error {
	tokens, tokensErr := v.services.Access.List(v.ctx, everything)
	members, err := v.services.Access.Members(v.ctx, everything)
	if err = cmp.Or(access.Require(v.ctx, model.RoleAdmin, v.Suite.ID), tokensErr, err); err != nil {
		return err
	}
	slices.Reverse(tokens.Items)
	return v.render("access", "Access", accessPage{
		Tokens:  slices.DeleteFunc(tokens.Items, func(t model.Token) bool { return len(t.Suites) > 0 && !slices.Contains(t.Suites, v.Suite.ID) }),
		Members: slices.DeleteFunc(members.Items, func(m model.Member) bool { return cmp.Or(m.Suite, v.Suite.ID) != v.Suite.ID }),
		Created: created,
	})
}

// reach returns the suite that a form is for.
func (v *visit) reach() string {
	if v.Field("reach") == "all" {
		return access.Everywhere
	}
	return v.Suite.ID
}

func createToken(v *visit) error {
	end, err := v.expiry()
	n := api.NewToken{Rights: api.Rights{Name: v.Field("name"), Role: model.Role(v.Field("role")), Trusted: v.Field("trusted") != "", EndsAt: end}}
	if v.reach() != access.Everywhere {
		n.Suites = []string{v.reach()}
	}
	if err != nil {
		return err
	}
	created, err := v.services.Access.Create(v.ctx, api.CreateTokenIn{Body: n})
	if err != nil {
		return err
	}
	return v.showAccess(&created) // a redirect would put the secret in a cookie
}

func revokeToken(v *visit) error {
	t, err := v.services.Access.Revoke(v.ctx, api.RevokeIn{ID: v.Field("id")})
	if err != nil {
		return err
	}
	return v.done("", "revoked the token "+t.ID+" ("+t.Name+")")
}

func setMember(v *visit) error {
	m, err := v.services.Access.SetMember(v.ctx, api.SetMemberIn{MemberIn: api.MemberIn{Who: v.Field("who"), Suite: v.reach()}, Body: api.NewRole{Role: model.Role(v.Field("role"))}})
	if err != nil {
		return err
	}
	return v.done("", "gave "+m.Who+" the role "+string(m.Role)+" in "+m.Reach())
}

func removeMember(v *visit) error {
	m, err := v.services.Access.RemoveMember(v.ctx, api.MemberIn{Who: v.Field("who"), Suite: v.reach()})
	if err != nil {
		return err
	}
	return v.done("", "removed "+m.Who+" from "+m.Reach())
}
