package fixes

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/server/access"
	"sickbay/internal/server/rules"
)

// A ReleaseCandidate is a rule that could end.
type ReleaseCandidate struct {
	model.Rule
	Why string
	// Verified means that its test's fix is, so Release can end it.
	Verified bool
}

// Candidates returns the rules of people whose tests have a verified fix, or would be pruned under the default policy.
// An automatic rule ends by itself.
func (s Service) Candidates(ctx context.Context, name string, g *rules.Register) (candidates []ReleaseCandidate, _ error) {
	if err := access.Require(ctx, model.RoleRead, name); err != nil {
		return nil, err
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return nil, err
	}
	notes, err := s.store.Triages(ctx, name, "", model.Paging{Limit: api.MaxPage})
	if err != nil {
		return nil, err
	}
	var surveyed []model.Rule
	var subjects []trackrecord.Subject
	for i, r := range g.Rules {
		switch selector := g.Selector(i); {
		case r.Status != model.RuleActive, r.Source == model.Automatic, r.Unless != nil, selector.All:
		case Fixed(r, notes.Items):
			candidates = append(candidates, ReleaseCandidate{r, "its fix is verified", true})
		case cmp.Or(r.Branch, suite.Trunk()) == suite.Trunk(): // the default branch's runs say nothing of another's
			surveyed = append(surveyed, r)
			subjects = append(subjects, trackrecord.Subject{Selector: selector})
		}
	}
	survey := trackrecord.Survey{
		Policy:    trackrecord.DefaultPolicy(),
		Protected: *cmp.Or(suite.Protection, &rule.Protection{}),
		Suites:    []string{name},
		Ask: func(suite string, days int, selectors []rule.Selector) ([][]trackrecord.TrackRecord, error) {
			query := api.TrackQuery{Days: days, Selectors: selectors}
			answer, err := s.query.TrackRecords(ctx, api.TrackRecordsIn{InSuite: api.InSuite{Suite: suite}, Body: query})
			return answer.Picked, err
		},
	}
	records, err := survey.Records(subjects)
	if err != nil {
		return nil, err
	}
	for i, r := range surveyed {
		if advice, why := trackrecord.Judge(records[i], survey.Policy); advice == trackrecord.Remove {
			candidates = append(candidates, ReleaseCandidate{Rule: r, Why: why})
		}
	}
	return candidates, nil
}

// Fixed reports whether the latest fix of a rule's test stands, and was verified after the rule was made.
// As in Release, a later triage that made it fail outweighs it. Notes are newest first.
func Fixed(r model.Rule, notes []model.Triage) bool {
	i := slices.IndexFunc(notes, func(t model.Triage) bool { return t.TestID == r.TestID && (t.Fix() != nil || t.HasBaseline()) })
	return i >= 0 && notes[i].Fix().Stands() && !notes[i].Fix().Verified.Before(r.CreatedAt) && (r.Project == "" || r.Project == notes[i].Test.Project)
}
