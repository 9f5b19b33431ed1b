package move

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Unprotected returns the places to which tests have moved from under a protection, and which it does not cover.
func (s Set) Unprotected(protection *rule.Protection) (places []rule.Shelter) {
	for _, m := range s.moves {
		if m.To != nil && protection.Covers(m.From.asResult()) && !protection.Covers(m.To.asResult()) {
			places = append(places, rule.Shelter{Scope: m.To.Scope, Path: m.To.Path})
		}
	}
	return places
}

func (p Place) asResult() *result.Result {
	return &result.Result{Test: result.Test{Scope: p.Scope, Path: p.Path}, File: p.File}
}

// KeepProtection returns some rules, of which none covers a test that it was too long for before that test moved.
func (s Set) KeepProtection(rules []*rule.Rule) []*rule.Rule {
	kept := slices.Clone(rules)
	widened := map[*rule.Protection]*rule.Protection{}
	for i, q := range rules {
		protection := q.ExceptProtected
		if protection == nil {
			continue
		}
		if widened[protection] == nil {
			widened[protection] = new(*protection)
			widened[protection].Shelters = s.Unprotected(protection)
		}
		kept[i] = new(*q)
		kept[i].ExceptProtected = widened[protection]
	}
	return kept
}
