package access

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/store"
)

// SetMember gives a member a role.
func (s Service) SetMember(ctx context.Context, in api.SetMemberIn) (m model.Member, _ error) {
	who, err := in.Normal()
	if err = cmp.Or(Require(ctx, model.RoleAdmin, in.Suite), err); err != nil {
		return m, err
	} else if !slices.Contains(model.Roles, in.Body.Role) {
		return m, refusal.Invalid("a member needs a role: read, manage or admin")
	}
	m = model.Member{Who: who, Suite: in.Suite, Role: in.Body.Role, Set: Change(ctx, s.now(), in.Body.Reason)}
	return m, s.store.Write(ctx, func(w store.Writer) error {
		return cmp.Or(w.SaveMember(ctx, m), logMember(ctx, w, m, m.Set, "member.set"))
	})
}

// RemoveMember takes a member's role away.
func (s Service) RemoveMember(ctx context.Context, in api.MemberIn) (removed model.Member, _ error) {
	who, err := in.Normal()
	if err = cmp.Or(Require(ctx, model.RoleAdmin, in.Suite), err); err != nil {
		return removed, err
	}
	err = s.store.Write(ctx, func(w store.Writer) error {
		m, err := w.DeleteMember(ctx, in.Suite, who)
		if m == nil {
			return cmp.Or(err, refusal.NotFound(`%s is no member of %s; "sickbay suite member list" shows who is`, who, model.Member{Suite: in.Suite}.Reach()))
		}
		removed = *m
		return logMember(ctx, w, removed, Change(ctx, s.now(), ""), "member.remove")
	})
	return removed, err
}

func logMember(ctx context.Context, w store.Writer, m model.Member, change model.Change, action string) error {
	return Log(ctx, w, model.Event{Suite: m.Suite, Change: change, Action: action, Subject: m.Who, Detail: string(m.Role) + " in " + m.Reach()})
}

// Members returns those that the caller could remove.
func (s Service) Members(ctx context.Context, in api.Paging) (page api.Page[model.Member], _ error) {
	if err := RequireRole(ctx, model.RoleAdmin); err != nil {
		return page, err
	}
	all, err := s.store.Members(ctx)
	if err != nil {
		return page, err
	}
	return api.PageOf(slices.DeleteFunc(all, func(m model.Member) bool { return !From(ctx).May(model.RoleAdmin, m.Suite) }), in)
}

// person returns the caller who is all the members of some names. They may have no role.
func (s Service) person(ctx context.Context, name string, names []string) (Caller, error) {
	c := Caller{Rights: model.Rights{Name: name}, Roles: map[string]model.Role{}}
	members, err := s.store.Members(ctx)
	for _, m := range members {
		if slices.Contains(names, m.Who) {
			c.Role, c.Roles[m.Suite] = c.Role.OrStronger(m.Role), c.Roles[m.Suite].OrStronger(m.Role)
		}
	}
	return c, err
}
