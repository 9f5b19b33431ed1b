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
// An automatic rule ends by itself, and so does the grace that follows a release.
func (s Service) Candidates(ctx context.Context, name string, register *rules.Register) ([]ReleaseCandidate, error) {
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

	var candidates []ReleaseCandidate
	var surveyed []model.Rule
	var subjects []trackrecord.Subject
	for i, r := range register.Rules {
		selector := register.Selector(i)
		endsByItself := r.Source == model.Automatic || r.Unless != nil
		if r.Status != model.RuleActive || endsByItself || selector.All {
			continue
		}
		holdsOnTrunk := r.Branch == "" || r.Branch == suite.Trunk()
		if Fixed(r, notes.Items) {
			candidates = append(candidates, ReleaseCandidate{Rule: r, Why: releaseReason, Verified: true})
		} else if holdsOnTrunk { // the default branch's runs say nothing of another's
			surveyed = append(surveyed, r)
			subjects = append(subjects, trackrecord.Subject{Selector: selector})
		}
	}

	survey := s.defaultSurvey(ctx, suite)
	records, err := survey.Records(subjects)
	if err != nil {
		return nil, err
	}
	for i, r := range surveyed {
		if advice, why := trackrecord.Judge(records[i], survey.Requirements); advice == trackrecord.Remove {
			candidates = append(candidates, ReleaseCandidate{Rule: r, Why: why})
		}
	}
	return candidates, nil
}

// defaultSurvey returns the survey of a suite's track records that "manifest prune" would make with no policy of its own.
func (s Service) defaultSurvey(ctx context.Context, suite model.Suite) trackrecord.Survey {
	return trackrecord.Survey{
		Requirements: trackrecord.DefaultRequirements(),
		Protected:    *cmp.Or(suite.Protection, &rule.Protection{}),
		Suites:       []string{suite.ID},
		Ask: func(suite string, days int, selectors []rule.Selector) ([][]trackrecord.TrackRecord, error) {
			query := api.TrackQuery{Days: days, Selectors: selectors}
			answer, err := s.query.TrackRecords(ctx, api.TrackRecordsIn{InSuite: api.InSuite{Suite: suite}, Body: query})
			return answer.Picked, err
		},
	}
}

// Fixed reports whether the latest fix of a rule's test stands, and was verified after the rule was made.
// The notes are newest first.
func Fixed(r model.Rule, notes []model.Triage) bool {
	i := slices.IndexFunc(notes, func(note model.Triage) bool { return note.TestID == r.TestID && bearsOnRelease(note) })
	if i < 0 {
		return false
	}
	fix := notes[i].Fix()
	inRulesProject := r.Project == "" || r.Project == notes[i].Test.Project
	return fix.Stands() && inRulesProject && !fix.Verified.Before(r.CreatedAt)
}
