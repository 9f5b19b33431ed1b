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
	"sickbay/internal/core/stats"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
)

// defaultScorecardDays is the window of a scorecard that is given no start.
const defaultScorecardDays = 90

// wholeSuite stands for an owner, in the scorecard of all of a suite's notes.
const wholeSuite = ""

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
	if err != nil {
		return nil, err
	}

	since := cmp.Or(in.Since, s.now().AddDate(0, 0, -defaultScorecardDays))
	byOwner := map[string][]model.Triage{wholeSuite: nil}
	for _, note := range notes.Items {
		if note.Made.At.Before(since) {
			continue
		}
		for _, owner := range append([]string{wholeSuite}, note.Owner.Names...) {
			byOwner[owner] = append(byOwner[owner], note)
		}
	}

	manual := slices.DeleteFunc(rules, func(r model.Rule) bool { return r.Source != model.Manual })
	sheet := scoresheet{rules: manual, entries: entries, now: s.now()}
	var cards []api.Scorecard
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		cards = append(cards, sheet.score(owner, byOwner[owner]))
	}
	return cards, nil
}

// A scoresheet is what is known of tests' quarantines, besides their notes.
type scoresheet struct {
	// rules are all that people have made, ended ones too, oldest first. entries are the manifest's.
	rules   []model.Rule
	entries []partfile.RuleInForce
	now     time.Time
}

// tally adds one to the whole of a share, and to its count if counts is set.
func tally(share *api.Share, counts bool) {
	share.Of++
	if counts {
		share.Count++
	}
}

// score returns the scorecard of some notes, which are newest first. A test is classified, or not, by its latest note.
func (s scoresheet) score(owner string, notes []model.Triage) api.Scorecard {
	card := api.Scorecard{Owner: owner}
	var seconds []float64
	scored := map[string]bool{}
	hasFix := map[string]bool{}
	for _, note := range notes {
		test := note.TestID + note.Test.Project
		for _, fix := range note.Fixes {
			verified := !fix.Verified.IsZero()
			tally(&card.Verified, verified)
			if verified {
				tally(&card.Reopened, fix.Reopened != nil)
			}
			hasFix[test] = true
		}
		if !note.HasNote() {
			continue
		}

		seconds = append(seconds, note.Seconds)
		if scored[test] {
			continue
		}
		scored[test] = true
		tally(&card.Classified, note.Classification != triage.Unresolved || s.hasQuarantineWithEnd(note))
		if !hasFix[test] && s.releasedByHand(note) {
			tally(&card.Verified, false)
		}
	}

	card.Triages = len(seconds)
	if len(seconds) > 0 {
		card.MedianSeconds = stats.Median(seconds)
	}
	return card
}

// hasQuarantineWithEnd reports whether a note's test is in a quarantine that will expire, by the note itself or by a rule.
func (s scoresheet) hasQuarantineWithEnd(note model.Triage) bool {
	expiry, _ := time.Parse(time.DateOnly, note.Expiry) // with none it is zero, which is past
	if note.Quarantined && expiry.After(s.now) {
		return true
	}

	var rules []*rule.Rule
	for _, entry := range s.entries {
		rules = append(rules, entry.Rule())
	}
	for _, r := range s.rules {
		if r.Deactivated == nil {
			rules = append(rules, r.Grant())
		}
	}
	var expiring []*rule.Rule
	for _, r := range rules {
		if r.Expires.After(s.now) {
			expiring = append(expiring, r)
		}
	}
	test := note.Test.Result()
	test.Outcome = result.Passed
	return rule.Match(expiring, []*result.Result{test}).Covers(test)
}

// releasedByHand reports whether a person ended the latest rule of a note's test after the note was made.
// That counts as a fix, whether or not they verified it.
func (s scoresheet) releasedByHand(note model.Triage) bool {
	for _, r := range slices.Backward(s.rules) {
		if r.TestID == note.TestID {
			return r.Deactivated != nil && !r.Deactivated.At.Before(note.Made.At)
		}
	}
	return false
}
