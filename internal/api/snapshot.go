package api

import (
	"cmp"
	"regexp"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Grant is a rule of any source, as it stood for one part.
type Grant struct {
	rule.Selector
	Name      string           `json:"name,omitempty"`
	Action    rule.Action      `json:"action" enum:"mute,skip"`
	Owner     string           `json:"owner,omitempty"`
	Issue     string           `json:"issue,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Since     time.Time        `json:"since,omitzero"`
	EndsAt    time.Time        `json:"endsAt,omitzero"`
	Source    string           `json:"source" doc:"A line of the manifest, or a stored rule's ID"`
	Stored    bool             `json:"stored,omitzero"`
	OneSuite  bool             `json:"oneSuite,omitzero" doc:"The manifest's entry names its suite"`
	Automatic bool             `json:"automatic,omitzero"`
	Failure   *regexp.Regexp   `json:"failure,omitzero"`
	Evidence  *rule.Evidence   `json:"evidence,omitzero"`
	Spares    *rule.Protection `json:"spares,omitzero"`
}

// NewGrant returns the wire form of a rule.
func NewGrant(q *rule.Rule) Grant {
	return Grant{
		q.Selector, q.Name, q.Action, q.Owner, q.Issue, q.Reason, q.Since, q.Expires,
		q.Source, q.Stored, q.OneSuite, q.Automatic, q.Failure, q.Evidence, q.Spares,
	}
}

// Rule returns the rule for the gate.
func (g Grant) Rule() *rule.Rule {
	return &rule.Rule{
		Selector: g.Selector, Name: g.Name, Action: g.Action, Owner: g.Owner, Issue: g.Issue, Reason: g.Reason,
		Since: g.Since, Expires: g.EndsAt, Source: g.Source, Stored: g.Stored, OneSuite: g.OneSuite,
		Automatic: g.Automatic, Failure: g.Failure, Evidence: g.Evidence, Spares: g.Spares,
	}
}

// Listed returns the grant in the form of a stored rule, to be shown as one. A pattern becomes a guard in words.
func (g Grant) Listed(suite string) Rule {
	r := Rule{
		ID: g.Source, Suite: suite, Target: Target{Project: g.Project}, Name: cmp.Or(g.Name, g.String()), Scope: g.Scope, Action: g.Action,
		Terms: Terms{Reason: g.Reason, Owner: g.Owner, Issue: g.Issue, EndsAt: g.EndsAt}, Source: FromManifest, CreatedAt: g.Since,
	}
	if result.IsID(g.Test) {
		r.TestID = g.Test
	}
	if g.Evidence != nil {
		r.Guard = GuardEvidence
	} else if g.Failure != nil {
		r.Guard = "if its failure matches " + g.Failure.String()
	}
	if g.Automatic {
		r.Source = Automatic
	} else if g.Stored {
		r.Source = Manual
	}
	return r
}

// A Snapshot is the stored rules that hold for a job, oldest first.
type Snapshot struct {
	Taken         time.Time        `json:"taken"`
	Rules         []Rule           `json:"rules"`
	Protection    *rule.Protection `json:"protected,omitzero" doc:"From the default branch's manifest"`
	DefaultBranch string           `json:"defaultBranch"`
	Fixes         []WatchedFix     `json:"fixes,omitempty"`
}

// Grants returns the rules for the gate. The protection of a job's own manifest holds beside the default branch's.
func (s Snapshot) Grants(own *rule.Protection) (rules []*rule.Rule) {
	var guarded []*rule.Rule // come last, or one would keep a test running that a later rule skips
	for _, r := range s.Rules {
		switch q := r.Grant(s.Protection, own); {
		case r.Unless != nil: // a job that lacks the commit has cleared it
		case q.OnEvidence():
			guarded = append(guarded, q)
		default:
			rules = append(rules, q)
		}
	}
	return append(rules, guarded...)
}

// SnapshotIn asks for the rules that a run's attempt started with, or else for those of now.
type SnapshotIn struct {
	InSuite
	Branch      string `query:"branch"`
	Run         string `query:"run"`
	Attempt     int    `query:"attempt"`
	Job         string `query:"job"`
	Variant     string `query:"variant" doc:"Without it, guards get no facts, and excuse nothing"`
	Trustworthy bool   `query:"trustworthy" doc:"A trusted token would make the job's run trusted"`
}

// NewSnapshotIn asks for the rules of a job.
func NewSnapshotIn(o result.Origin, ownHistory bool) SnapshotIn {
	return SnapshotIn{InSuite{o.Suite}, o.Branch, o.Run, o.Attempt, o.Job, o.Variant, o.Trustworthy(ownHistory)}
}
