package fixes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
)

// Scorecard scores the notes of a window: the whole suite's first, and then each owner's.
func (s Service) Scorecard(ctx context.Context, in api.ScorecardIn) ([]api.Scorecard, error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return nil, err
	}
	notes, err := s.store.Triages(ctx, in.Suite, "", model.Paging{Limit: api.MaxPage})
	if err != nil {
		return nil, err
	}
	entries, err := s.query.Entries(ctx, in.Suite)
	if err != nil {
		return nil, err
	}
	rules, err := s.store.AllRules(ctx, in.Suite)
	rules = slices.DeleteFunc(rules, func(r model.Rule) bool { return r.Source != model.Manual })
	since := cmp.Or(in.Since, s.now().AddDate(0, 0, -90))
	sheet, byOwner := scoresheet{rules, entries, s.now()}, map[string][]model.Triage{"": nil}
	for _, t := range notes.Items {
		for _, owner := range append([]string{""}, t.Owner.Names...) {
			if !t.Made.At.Before(since) {
				byOwner[owner] = append(byOwner[owner], t)
			}
		}
	}
	var cards []api.Scorecard
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		cards = append(cards, sheet.score(owner, byOwner[owner]))
	}
	return cards, err
}

// A scoresheet is what is known of tests' quarantines, besides their notes.
type scoresheet struct {
	rules   []model.Rule
	entries []partfile.RuleInForce
	now     time.Time
}

func count(s *api.Share, counts bool) {
	if s.Of++; counts {
		s.Count++
	}
}

// score takes notes newest first. A test is classified, or not, by its latest.
func (s scoresheet) score(owner string, notes []model.Triage) api.Scorecard {
	card, seconds, seen, fixed := api.Scorecard{Owner: owner}, []float64(nil), map[string]bool{}, map[string]bool{}
	for _, t := range notes {
		key := t.TestID + t.Test.Project
		for _, f := range t.Fixes {
			if count(&card.Verified, !f.Verified.IsZero()); !f.Verified.IsZero() {
				count(&card.Reopened, f.Reopened != nil)
			}
			fixed[key] = true
		}
		if !t.HasNote() {
			continue
		}
		if seconds = append(seconds, t.Seconds); !seen[key] {
			count(&card.Classified, t.Classification != triage.Unresolved || s.dated(t))
			if seen[key] = true; !fixed[key] && s.letOut(t) {
				count(&card.Verified, false)
			}
		}
	}
	if slices.Sort(seconds); len(seconds) > 0 {
		card.Triages, card.MedianSeconds = len(seconds), (seconds[(len(seconds)-1)/2]+seconds[len(seconds)/2])/2
	}
	return card
}

// dated reports whether a test is in a quarantine that has an end.
func (s scoresheet) dated(t model.Triage) bool {
	var rules []*rule.Rule
	for _, g := range s.entries {
		rules = append(rules, g.Rule())
	}
	for _, r := range s.rules {
		if r.Deactivated == nil {
			rules = append(rules, r.Grant())
		}
	}
	test := t.Test.Result()
	test.Outcome = result.Passed
	end, _ := time.Parse(time.DateOnly, t.Expiry)
	rules = slices.DeleteFunc(rules, func(q *rule.Rule) bool { return !q.Expires.After(s.now) })
	return t.Quarantined && end.After(s.now) || rule.Match(rules, []*result.Result{test}).Covers(test)
}

// letOut reports whether a person ended a test's quarantine after its note, which is a fix whether or not they verified it.
func (s scoresheet) letOut(t model.Triage) bool {
	own := slices.DeleteFunc(slices.Clone(s.rules), func(r model.Rule) bool { return r.TestID != t.TestID })
	return len(own) > 0 && own[len(own)-1].Deactivated != nil && !own[len(own)-1].Deactivated.At.Before(t.Made.At)
}
