package blame

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Breakage is a test that fails at a base commit, and never passed there.
type Breakage struct {
	Test       result.Case `json:"test"`
	Label      string      `json:"label,omitempty"`
	Signatures []string    `json:"signatures" doc:"The IDs of the signatures of its failures there"`
	Compared   string      `json:"compared" doc:"The commit that stands for the base: itself, or its nearest ancestor with a trusted run"`

	// A breakage goes on through a change of signature, or else each such change would start its time anew.
	LastGood string    `json:"lastGood,omitempty" doc:"The last commit on which it was not broken. Left out if the history does not reach it"`
	FirstBad string    `json:"firstBad"`
	Since    time.Time `json:"since" doc:"When the first run that it failed started"`

	MayBeChance bool `json:"mayBeChance,omitzero" doc:"It is known to flake in this way, and has failed too few runs in a row to be broken"`
	MayBeFixed  bool `json:"mayBeFixed,omitzero" doc:"The base itself has no trusted run, and the test passes on a later commit"`
}

// BreakageOf returns a test's breakage at the base commit of its trail, and whether it has one.
func BreakageOf(test result.Case, label string, trail Trail) (_ Breakage, isBroken bool) {
	position, found := trail.compared()
	if !found || !trail.Stops[position].isBroken() {
		return Breakage{}, false
	}

	atBase := trail.Stops[position]
	failing := streakOf(trail.Stops[position:], Stop.isBroken)
	isKnownFlake := func(signature string) bool { return slices.Contains(trail.FlakeSignatures, signature) }
	return Breakage{
		Test:        test,
		Label:       label,
		Signatures:  atBase.Signatures,
		Compared:    atBase.Commit,
		LastGood:    failing.lastGood,
		FirstBad:    failing.firstBad,
		Since:       failing.since,
		MayBeChance: slices.ContainsFunc(atBase.Signatures, isKnownFlake) && failing.failures < health.BrokenStreak,
		MayBeFixed:  atBase.Distance > 0 && trail.FixedAt != "",
	}, true
}

// A Pardon is the terms on which a suite excuses inherited failures in one job.
type Pardon struct {
	// Lasts is how long a breakage is excused, from when it began.
	Lasts time.Duration
	Now   time.Time
	// Protections may hold nil.
	Protections []*rule.Protection
}

// MayBePardoned reports whether a job is of the kind in which inherited failures can be excused: a pull request to the trunk.
func MayBePardoned(job result.Origin, trunk string) bool {
	isForTrunk := job.Target == "" || job.Target == trunk
	return job.Event == result.EventPullRequest && isForTrunk && job.Branch != trunk
}

// A Touch says what a change does to a test's file.
type Touch uint8

const (
	// TouchUnknown is for a test whose file, or a change whose files, cannot be found.
	TouchUnknown Touch = iota
	// Touched means that the file differs from the base commit's.
	Touched
	// Untouched means that it surely does not.
	Untouched
)

// Excuse returns the rule that excuses a breakage's failures in a pull request. If there is none, it says why.
func (p Pardon) Excuse(broken Breakage, touch Touch) (excuse *rule.Rule, objection string) {
	if objection := p.objection(broken, touch); objection != "" {
		return nil, objection
	}

	test := broken.Test.Test()
	reason := fmt.Sprintf("it already fails in the same way on %.7s, and broke in %.7s..%.7s",
		broken.Compared, broken.LastGood, broken.FirstBad)
	excuse = &rule.Rule{
		Selector:  rule.Selector{Test: test.ID(), Scope: test.Scope, Project: broken.Test.Project},
		Name:      test.Name(),
		Action:    rule.Mute,
		Reason:    reason,
		Since:     broken.Since,
		Expires:   broken.Since.Add(p.Lasts),
		Source:    rule.SourceInherited,
		Stored:    true,
		Automatic: true,
		Inherited: &rule.Inheritance{
			Signatures: broken.Signatures,
			Label:      broken.Label,
			LastGood:   broken.LastGood,
			FirstBad:   broken.FirstBad,
		},
	}

	// The test may have a tag in this run that it lacked on the trunk.
	for _, protection := range p.Protections {
		if protection != nil {
			excuse.ExceptProtected = excuse.ExceptProtected.With(protection)
		}
	}
	return excuse, ""
}

// TimeIsUp returns the objection to excusing a breakage whose time has ended.
func TimeIsUp(ended time.Time) string {
	return "the time for that ended at " + ended.UTC().Format(time.RFC3339)
}

// objection says why a breakage is not excused, or returns "" if it is.
func (p Pardon) objection(broken Breakage, touch Touch) string {
	protects := func(protection *rule.Protection) bool {
		return protection != nil && protection.Covers(broken.Test.With(result.Failed))
	}
	until := broken.Since.Add(p.Lasts)

	switch {
	case slices.ContainsFunc(p.Protections, protects):
		return "the test is protected"
	case !p.Now.Before(until):
		return TimeIsUp(until)
	case broken.LastGood == "":
		return "the history does not show when it broke"
	case slices.Contains(broken.Signatures, result.Signature("").ID()):
		return "it fails with no message, so one failure cannot be told from another"
	case broken.MayBeChance:
		return fmt.Sprintf("a known flake has to fail %d trusted runs in a row to count as broken", health.BrokenStreak)
	case broken.MayBeFixed:
		return "it may have been fixed before the base commit, which has no trusted run"
	case touch == Touched:
		return "the change touches the test's file"
	case touch != Untouched:
		return "git cannot say whether the change touches the test's file"
	default:
		return ""
	}
}
