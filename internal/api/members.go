package api

import (
	"cmp"
	"strings"

	"sickbay/internal/core/refusal"
)

// Operations on the roles of people who sign in with OpenID Connect.
var (
	SetMember    = op[SetMemberIn, Member]("set-member", "PUT /members/{who}", "Give people a role, in one suite or in all")
	RemoveMember = op[MemberIn, Member]("remove-member", "DELETE /members/{who}", "Take that role away")
	ListMembers  = op[Paging, Page[Member]]("list-members", "GET /members", "List the members that the caller could remove")
)

// GroupPrefix starts the name of a member that is one of the identity provider's groups.
const GroupPrefix = "group:"

// A Member is a person, a domain or a group, with a role.
type Member struct {
	Who   string `json:"who"`
	Suite string `json:"suiteId,omitempty" doc:"Left out for all suites"`
	Role  Role   `json:"role" enum:"read,upload,manage,admin"`
	Set   Change `json:"set"`
}

// Reach names the suites that the role is for.
func (m Member) Reach() string { return cmp.Or(m.Suite, "all suites") }

// MemberIn names a member.
type MemberIn struct {
	Who   string `path:"who" doc:"An email address, *@DOMAIN, or group:NAME"`
	Suite string `query:"suite" doc:"Without it, all suites"`
}

// Normal returns the member's name as it is stored.
func (in MemberIn) Normal() (string, error) {
	who := strings.TrimSpace(in.Who)
	if group, isGroup := strings.CutPrefix(who, GroupPrefix); isGroup && strings.TrimSpace(group) != "" {
		return GroupPrefix + strings.TrimSpace(group), CheckName("a member", who)
	}
	user, domain, _ := strings.Cut(who, "@")
	if user == "" || domain == "" || strings.ContainsAny(strings.TrimPrefix(who, "*@"), "* ,;<>") || strings.Contains(domain, "@") {
		return "", refusal.Invalid("a member is one email address, *@DOMAIN or group:NAME, and not %.100q", who)
	}
	return FoldAddress(who), CheckName("a member", who)
}

// FoldAddress lowers only ASCII, since the Kelvin sign would otherwise pass for a k.
func FoldAddress(address string) string {
	return strings.Map(func(c rune) rune {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		return c
	}, address)
}

// SetMemberIn is the input of SetMember.
type SetMemberIn struct {
	MemberIn
	Body NewRole
}

// A NewRole replaces any that a member has.
type NewRole struct {
	Role Role `json:"role" enum:"read,upload,manage,admin"`
	Why
}
