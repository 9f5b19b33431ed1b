package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/rule"
)

// Operations on suites, tokens and the audit log.
var (
	ListSuites  = op[Paging, Page[Suite]]("list-suites", "GET /suites", "List the suites that the token can read")
	GetSuite    = op[InSuite, Suite]("get-suite", "GET /suites/{suite}", "Get a suite's settings")
	UpdateSuite = op[UpdateSuiteIn, Suite]("update-suite", "PATCH /suites/{suite}", "Change a suite's settings")
	ListAudit   = op[ListAuditIn, Page[Event]]("list-audit", "GET /audit", "List changes, newest first")
	CreateToken = op[CreateTokenIn, CreatedToken]("create-token", "POST /tokens", "Make a token, which is shown this once")
	ListTokens  = op[Paging, Page[Token]]("list-tokens", "GET /tokens", "List tokens")
	RevokeToken = op[RevokeIn, Token]("revoke-token", "POST /tokens/{id}/revocation", "End a token for good")
)

// A Suite is a named set of tests, with its settings.
type Suite struct {
	ID             string           `json:"id"`
	DefaultBranch  string           `json:"defaultBranch,omitempty" doc:"Learned from the first trusted run that knows it"`
	States         []State          `json:"states" enum:"muted,skipped" doc:"Those that stored rules may give"`
	RetentionDays  int              `json:"retentionDays" doc:"0 keeps runs for ever"`
	PublicSnapshot bool             `json:"publicSnapshot"`
	Trusts         []Trust          `json:"trusts,omitempty"`
	Automations    []Automation     `json:"automations,omitempty"`
	Reminders      Reminders        `json:"reminders,omitzero"`
	Protection     *rule.Protection `json:"protected,omitzero" doc:"From the manifest of the latest trusted run on the default branch"`
}

// A Trust lets a repository's CI upload to a suite with an OIDC token.
type Trust struct {
	Issuer       string `json:"issuer"`
	RepositoryID string `json:"repositoryId" pattern:"^[0-9]+$" patternDescription:"the repository's number, and not its name"`
	Audience     string `json:"audience" minLength:"1" doc:"The server's address, as CI has it"`
}

// The issuers of the hosted services.
const (
	GitHubIssuer = "https://token.actions.githubusercontent.com"
	GitLabIssuer = "https://gitlab.com"
)

// NewSuite returns a suite as it is on first use.
func NewSuite(id string) Suite {
	return Suite{ID: id, States: []State{Muted, Skipped}, RetentionDays: 90}
}

// Trunk returns the default branch, or a guess if it is not known.
func (s Suite) Trunk() string { return cmp.Or(s.DefaultBranch, "main") }

// Automation returns the one with a name, or nil.
func (s Suite) Automation(name string) *Automation {
	if i := slices.IndexFunc(s.Automations, func(a Automation) bool { return a.Name == name }); i >= 0 {
		return &s.Automations[i]
	}
	return nil
}

// AutomationsBut returns a copy of all but the one with a name.
func (s Suite) AutomationsBut(name string) []Automation {
	return slices.DeleteFunc(s.Settings().Automations, func(a Automation) bool { return a.Name == name })
}

// PresetBy returns the suite's automatic quarantine as it would be by a kind of monitor.
// A change of kind keeps its branches and actions, and drops its thresholds.
func (s Suite) PresetBy(kind health.MonitorKind) Automation {
	a := *cmp.Or(s.Automation(AutoQuarantine), new(Preset(health.Monitor{})))
	if a.Kind != kind {
		a.Monitor = health.Monitor{Kind: kind, Branches: a.Branches, ExceptBranches: a.ExceptBranches}
	}
	return a
}

// Alerts reports whether an alarm's automation notifies a channel of its alarms.
func (s Suite) Alerts(alarm Alarm, channel string) bool {
	a := s.Automation(alarm.Automation)
	return a != nil && slices.Contains(a.OnAlarm.Notify, channel)
}

// Notified returns the names of the channels that the settings use.
func (s Suite) Notified() []string {
	names := slices.Clone(s.Reminders.Notify)
	for _, a := range s.Automations {
		names = slices.Concat(names, a.OnAlarm.Notify, a.OnRecover.Notify)
	}
	return names
}

// Settings returns the edit that would give any suite this one's.
func (s Suite) Settings() Settings {
	settings := Settings{
		States: append([]State{}, s.States...), RetentionDays: &s.RetentionDays, PublicSnapshot: &s.PublicSnapshot,
		Trusts: append([]Trust{}, s.Trusts...), Automations: append([]Automation{}, s.Automations...), Reminders: &s.Reminders,
	}
	if s.DefaultBranch != "" {
		settings.DefaultBranch = &s.DefaultBranch
	}
	return settings
}

// UpdateSuiteIn is the input of UpdateSuite.
type UpdateSuiteIn struct {
	InSuite
	Body SuiteEdit
}

// Settings are some of a suite's. They are also the content of a file.
type Settings struct {
	DefaultBranch  *string      `json:"defaultBranch,omitzero"`
	States         []State      `json:"states,omitzero" enum:"muted,skipped"`
	RetentionDays  *int         `json:"retentionDays,omitzero" minimum:"0" maximum:"36500"`
	PublicSnapshot *bool        `json:"publicSnapshot,omitzero"`
	Trusts         []Trust      `json:"trusts,omitzero" maxItems:"100"`
	Automations    []Automation `json:"automations,omitzero" maxItems:"20" doc:"One that is left out is removed, and its rules end"`
	Reminders      *Reminders   `json:"reminders,omitzero"`
}

// A SuiteEdit changes the settings that it has.
type SuiteEdit struct {
	Settings
	Confirm bool `json:"confirm,omitzero" doc:"Needed to turn a state off, which ends its rules for good"`
	Why
}

// An Event is an entry of the audit log.
type Event struct {
	ID    string `json:"id"`
	Suite string `json:"suiteId,omitempty"`
	Change
	Action  string `json:"action"`
	Subject string `json:"subject" doc:"The ID of the rule, test, token or suite"`
	Detail  string `json:"detail,omitempty"`
}

// ListAuditIn is the input of ListAudit.
type ListAuditIn struct {
	Suite string `query:"suite" doc:"Without it, the log of all suites and of tokens"`
	Paging
}

// A Role is what a token or a member may do. Each may do all that those before it may.
type Role string

// The roles.
const (
	RoleRead   Role = "read"
	RoleUpload Role = "upload"
	RoleManage Role = "manage"
	RoleAdmin  Role = "admin"
)

// Roles lists the roles, weakest first.
var Roles = []Role{RoleRead, RoleUpload, RoleManage, RoleAdmin}

// Includes reports whether the role may do all that another may.
func (r Role) Includes(other Role) bool {
	return r != "" && slices.Index(Roles, r) >= slices.Index(Roles, other)
}

// OrStronger returns the stronger of two roles.
func (r Role) OrStronger(other Role) Role {
	if r.Includes(other) {
		return r
	}
	return other
}

// Rights are what a token is made with.
type Rights struct {
	Name    string    `json:"name,omitempty" doc:"Who or what uses it, for the audit log"`
	Role    Role      `json:"role" enum:"read,upload,manage,admin"`
	Suites  []string  `json:"suites,omitempty" maxItems:"1000" doc:"All suites, if there are none"`
	Trusted bool      `json:"trusted,omitzero" doc:"Its runs may be trusted. Keep it from pull requests"`
	EndsAt  time.Time `json:"endsAt,omitzero"`
}

// Reach names the suites that the rights are for.
func (r Rights) Reach() string { return cmp.Or(strings.Join(r.Suites, ", "), "all suites") }

// A Token is all that is kept of one, but for its hash.
type Token struct {
	ID string `json:"id"`
	Rights
	Created Change  `json:"created"`
	Revoked *Change `json:"revoked,omitzero"`
}

// Live reports whether the token works at a time.
func (t Token) Live(now time.Time) bool {
	return t.Revoked == nil && (t.EndsAt.IsZero() || now.Before(t.EndsAt))
}

// A NewToken asks for a token.
type NewToken struct {
	Rights
	Why
}

// CreateTokenIn is the input of CreateToken.
type CreateTokenIn struct {
	Body NewToken
}

// A CreatedToken has the secret.
type CreatedToken struct {
	Token
	Secret string `json:"token"`
}

// RevokeIn is the input of RevokeToken.
type RevokeIn struct {
	ID   string `path:"id"`
	Body Why
}
