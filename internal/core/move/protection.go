package move

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// unprotected returns the places to which tests have moved from under a protection, and which it does not cover.
func (s Set) unprotected(protection *rule.Protection) (places []rule.Shelter) {
	for _, m := range s.moves {
		if m.To != nil && protection.Covers(m.From.asResult()) && !protection.Covers(m.To.asResult()) {
			places = append(places, rule.Shelter{Scope: m.To.Scope, Path: m.To.Path})
		}
	}
	return places
}

func (p Spot) asResult() *result.Result {
	return &result.Result{Test: result.Test{Scope: p.Scope, Path: p.Path}, File: p.File}
}

// KeepProtection returns a snapshot in which no rule covers a test that it was too long for before that test moved.
// It calls find only if some rule is too long for protected tests.
func KeepProtection(snapshot rule.Snapshot, find func() Set) rule.Snapshot {
	if !slices.ContainsFunc(snapshot.Rules, func(q *rule.Rule) bool { return q.ExceptProtected != nil }) {
		return snapshot
	}
	moves := find()
	snapshot.Rules = moves.sheltering(snapshot.Rules)
	if snapshot.Protection == nil {
		return snapshot
	}

	if places := moves.unprotected(snapshot.Protection); len(places) > 0 {
		const warning = "protected tests have moved to %s, where policy.protected does not cover them; " +
			"they stay protected in this run, so add their new place to the policy"
		snapshot.Warnings = append(slices.Clip(snapshot.Warnings), fmt.Sprintf(warning, places[0].Scope))
	}
	return snapshot
}

// sheltering returns some rules, each of which spares the places that its protected tests have moved to.
func (s Set) sheltering(rules []*rule.Rule) []*rule.Rule {
	kept := slices.Clone(rules)
	widened := map[*rule.Protection]*rule.Protection{}
	for i, q := range rules {
		protection := q.ExceptProtected
		if protection == nil {
			continue
		}
		if widened[protection] == nil {
			widened[protection] = new(*protection)
			widened[protection].Shelters = s.unprotected(protection)
		}
		kept[i] = new(*q)
		kept[i].ExceptProtected = widened[protection]
	}
	return kept
}
