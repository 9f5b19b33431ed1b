package fixes

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/prune"
	"sickbay/internal/server/rules"
)

// A ReleaseCandidate is a rule that could end.
type ReleaseCandidate struct {
	api.Rule
	Why string
	// Verified means that its test's fix is, so Release can end it.
	Verified bool
}

// Candidates returns the rules of people whose tests have a verified fix, or would be pruned under the default policy.
// An automatic rule ends by itself.
func (s Service) Candidates(ctx context.Context, name string, g *rules.Register) (candidates []ReleaseCandidate, _ error) {
	suite, err := s.Suite(ctx, api.InSuite{Suite: name})
	if err != nil {
		return nil, err
	}
	notes, err := s.Store.Triages(ctx, name, "", api.Paging{Limit: api.MaxPage})
	if err != nil {
		return nil, err
	}
	m := &manifest.Manifest{}
	m.Policy.Prune = manifest.Pruning{Days: manifest.PruneDays, ProtectedDays: 2 * manifest.PruneDays, MinExecutions: manifest.PruneExecutions}
	m.Policy.Protected = *cmp.Or(suite.Protection, &rule.Protection{})
	var surveyed []api.Rule
	for i, r := range g.Rules {
		switch selector := g.Selector(i); {
		case r.Status != api.RuleActive, r.Source == api.Automatic, r.Unless != nil, selector.All:
		case Fixed(r, notes.Items):
			candidates = append(candidates, ReleaseCandidate{r, "its fix is verified", true})
		case cmp.Or(r.Branch, suite.Trunk()) == suite.Trunk(): // the default branch's runs say nothing of another's
			m.Entries, surveyed = append(m.Entries, manifest.Entry{Rule: rule.Rule{Selector: selector}}), append(surveyed, r)
		}
	}
	ask := func(in api.TrackRecordsIn) (api.TrackRecords, error) { return s.TrackRecords(ctx, in) }
	findings, err := prune.Survey{Manifest: m, Suites: []string{name}, Now: s.Now(), Ask: ask}.Findings()
	for i, f := range findings {
		if f.Action == prune.Remove {
			candidates = append(candidates, ReleaseCandidate{Rule: surveyed[i], Why: f.Why})
		}
	}
	return candidates, err
}

// Fixed reports whether the latest fix of a rule's test stands, and was verified after the rule was made.
// As in Release, a later triage that made it fail outweighs it. Notes are newest first.
func Fixed(r api.Rule, notes []api.Triage) bool {
	i := slices.IndexFunc(notes, func(t api.Triage) bool { return t.TestID == r.TestID && (t.Fix() != nil || t.HasBaseline()) })
	return i >= 0 && notes[i].Fix().Stands() && !notes[i].Fix().Verified.Before(r.CreatedAt) && (r.Project == "" || r.Project == notes[i].Test.Project)
}
