// Package access says who is calling and what they may do, and keeps tokens and the audit log.
package access

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/store"
)

// A Caller is whoever a request is from.
type Caller struct {
	model.Rights
	// Owner marks the user whose history it is, who has reached it with no server and needs no token.
	Owner bool
	// Claimed is set for a CI job that has an OIDC token.
	Claimed *Claimed
	// Roles is set for a person, by suite, with Everywhere among them. Role is then the strongest.
	Roles map[string]model.Role
}

// Owner returns the caller who opens a database directly, and so can do anything to it.
func Owner(name string) Caller {
	return Caller{Rights: model.Rights{Name: name, Role: model.RoleAdmin, Trusted: true}, Owner: true}
}

type callerKey struct{}

// As returns a context for a caller's requests.
func As(ctx context.Context, c Caller) context.Context { return context.WithValue(ctx, callerKey{}, c) }

// From returns the caller. One with no token has no role.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// ErrAnonymous is for a request that needs a token and has none.
var ErrAnonymous = refusal.Unidentified("this needs a token; set SICKBAY_TOKEN, or send the header Authorization: Bearer <token>")

// Everywhere stands for all suites, those to come included.
const Everywhere = ""

// RoleIn returns the caller's role in a suite, if they have one.
func (c Caller) RoleIn(suite string) model.Role {
	switch {
	case c.Roles != nil:
		return c.Roles[Everywhere].OrStronger(c.Roles[suite])
	case len(c.Suites) == 0 || suite != Everywhere && slices.Contains(c.Suites, suite):
		return c.Role
	}
	return ""
}

// May reports whether the caller has a role in a suite, or a stronger one.
func (c Caller) May(role model.Role, suite string) bool { return c.RoleIn(suite).Includes(role) }

// RequireRole refuses a caller who has a role in no suite.
func RequireRole(ctx context.Context, role model.Role) error {
	switch c := From(ctx); {
	case c.Role == "":
		return ErrAnonymous
	case !c.Role.Includes(role):
		return c.lacks(role, c.Role)
	}
	return nil
}

func (c Caller) lacks(needed, has model.Role) error {
	return refusal.Forbidden("this needs the role %s, and %s has the role %s", needed, c.Name, has)
}

// Require refuses a caller who lacks a role in a suite, or a suite's name that cannot be one.
func Require(ctx context.Context, role model.Role, suite string) error {
	if err := RequireRole(ctx, role); err != nil {
		return err
	}
	switch c := From(ctx); {
	case c.May(role, suite):
		return refusal.CheckName("a suite", suite)
	case suite == Everywhere:
		return refusal.Forbidden("this needs the role %s in all suites, and %s has it only in some", role, c.Name)
	case c.RoleIn(suite) != "":
		return c.lacks(role, c.RoleIn(suite))
	case c.Roles != nil:
		return refusal.Forbidden("%s has no role in the suite %.100q; ask one of its admins", c.Name, suite)
	default:
		return refusal.Forbidden("the token is for %s, and not for the suite %.100q; name the suite with --suite-id", c.Reach(), suite)
	}
}

// Change returns a change that the caller makes.
func Change(ctx context.Context, now time.Time, reason string) model.Change {
	return model.Change{By: From(ctx).Name, At: now.UTC(), Reason: reason}
}

// Log adds a change to the audit log, in the transaction that makes it.
func Log(ctx context.Context, w store.Writer, e model.Event) error {
	e.ID = model.NewID("e-", 12)
	return w.AddEvent(ctx, e)
}

// Audit returns a page of the audit log.
func (s Service) Audit(ctx context.Context, in api.ListAuditIn) (api.Page[model.Event], error) {
	role := model.RoleRead
	if in.Suite == Everywhere {
		role = model.RoleAdmin
	}
	if err := Require(ctx, role, in.Suite); err != nil {
		return api.Page[model.Event]{}, err
	}
	return api.StoredPage(s.store.Events(ctx, in.Suite, in.Paging.Model()))
}
