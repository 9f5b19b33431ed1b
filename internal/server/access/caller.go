package access

import (
	"context"
	"slices"

	"sickbay/internal/core/model"
)

// A Caller is whoever a request is from.
type Caller struct {
	model.Rights
	// Owner marks the user whose history it is, who has reached it with no server and needs no token.
	Owner bool
	// Claimed is set for a CI job that has an OIDC token.
	Claimed *Claimed
	// Roles is set for a person who has signed in. It is by suite, with Everywhere among the keys.
	// Role is then the strongest of them.
	Roles map[string]model.Role
}

// Everywhere stands for all suites, those to come included.
const Everywhere = ""

// Owner returns the caller who opens a database directly, and so can do anything to it.
func Owner(name string) Caller {
	return Caller{Rights: model.Rights{Name: name, Role: model.RoleAdmin, Trusted: true}, Owner: true}
}

type callerKey struct{}

// As returns a context for a caller's requests.
func As(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// From returns the caller of a request. A caller with no token has no role.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// RoleIn returns the caller's role in a suite, or "" if they have none there.
func (c Caller) RoleIn(suite string) model.Role {
	if c.isPerson() {
		return c.Roles[Everywhere].OrStronger(c.Roles[suite])
	}

	isForAllSuites := len(c.Suites) == 0
	isForThisSuite := suite != Everywhere && slices.Contains(c.Suites, suite)
	if isForAllSuites || isForThisSuite {
		return c.Role
	}
	return ""
}

// May reports whether the caller has a role in a suite, or a stronger one.
func (c Caller) May(role model.Role, suite string) bool { return c.RoleIn(suite).Includes(role) }

// isPerson reports whether the caller's rights come from being a member, and not from a token.
func (c Caller) isPerson() bool { return c.Roles != nil }
