package fixes

import (
	"cmp"

	"al.essio.dev/pkg/shellescape"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
)

// A Course is what is known of how far a test has come, from a flake to its release.
type Course struct {
	Suite  string
	TestID string
	// Notes are the test's triage notes, newest first.
	Notes []model.Triage
	// Health has the test's health in each of its projects.
	Health []api.TestHealth
	// Rules are all that pick the test or once did, newest first.
	Rules []model.Rule
	// Holding is the rule that keeps the test in quarantine, if any does.
	Holding *model.Rule
	// RemoveCommand returns the command that takes one of the rules out of the manifest.
	RemoveCommand func(entry model.Rule) string
}

// A Suggestion is what a person should do next about a test.
type Suggestion struct {
	Why string
	// Command is empty if there is nothing to run.
	Command string
	// Release means that the step is to release the test, which the history can do with no checkout.
	Release bool
}

// NextStep returns what would take the test on from its present stage.
func (p Course) NextStep() Suggestion {
	switch model.StageOf(p.Notes...) {
	case model.StageUnresolved, model.StageReopened:
		return Suggestion{
			Why:     "Its cause is still open. Triage starts from the last note:",
			Command: p.experimentCommand("triage"),
		}
	case model.StageClassified:
		return Suggestion{Why: p.Notes[0].Action + " Then prove the fix:", Command: p.verifyCommand()}
	case model.StagePending:
		fix := p.Notes[0].Fix()
		return Suggestion{Why: wording.Sentence(fix.Pending(fix.Runs)), Command: p.verifyCommand()}
	case model.StageVerified, model.StageReleased:
		return p.stepAfterFix()
	default:
		return Suggestion{
			Why:     "If it fails or flakes, this finds out why, by experiment:",
			Command: p.experimentCommand("triage"),
		}
	}
}

// verifyCommand prefers the command of the last note, which has the real test command in it.
func (p Course) verifyCommand() string {
	return cmp.Or(p.Notes[0].Verify, p.experimentCommand("verify"))
}

func (p Course) experimentCommand(verb string) string {
	words := []string{"sickbay", verb, p.TestID, "--suite-id", p.Suite}
	if project := p.projectToTry(); project != "" {
		words = append(words, "--project", project)
	}
	return shellescape.QuoteCommand(words) + " -- YOUR_TEST_COMMAND"
}

// projectToTry returns the project to experiment in: that of the last note, or else one where the test is unwell, or else any.
func (p Course) projectToTry() string {
	if len(p.Notes) > 0 {
		return p.Notes[0].Test.Project
	}
	for _, h := range p.Health {
		if h.Status != health.Healthy || h.Failing != "" {
			return h.Project
		}
	}
	if len(p.Health) > 0 {
		return p.Health[0].Project
	}
	return ""
}

// stepAfterFix offers to end only a rule that the fix answers, and not one that other tests rest on.
func (p Course) stepAfterFix() Suggestion {
	for _, r := range p.Rules {
		if !p.fixAnswers(r) {
			continue
		}
		if r.Source == model.FromManifest { // even an expired entry, which blocks every run until it is removed
			return Suggestion{Why: "Its fix is verified. Take it out of the manifest:", Command: p.RemoveCommand(r)}
		}
		if r.Status == model.RuleActive {
			return Suggestion{
				Why:     "Its fix is verified. Once that is merged, end its quarantine:",
				Command: shellescape.QuoteCommand([]string{"sickbay", "tests", "release", p.TestID, "--suite-id", p.Suite}),
				Release: true,
			}
		}
	}

	if p.Holding != nil {
		return Suggestion{Why: "Its fix is verified, but the rule " + p.Holding.ID + " still matches it. " +
			"That is newer than the fix, or for other tests or projects."}
	}
	return Suggestion{Why: "Its fix is verified, and nothing is left to do."}
}

// fixAnswers reports whether the test's fix is a reason to end a rule. It is none for the rule that a release leaves
// behind, which covers only the branches that lack the fix.
func (p Course) fixAnswers(r model.Rule) bool {
	return r.Status != model.RuleDeactivated && r.Unless == nil && Fixed(r, p.Notes)
}
