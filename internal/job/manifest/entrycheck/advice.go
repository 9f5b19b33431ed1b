package entrycheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// maxSuggestions is how many names are offered for an entry that picks no test.
const maxSuggestions = 3

// adviceForUnmatched says what to do about an entry that picks no test.
func adviceForUnmatched(q *rule.Rule, tests []*result.Result) string {
	alone := rule.Match([]*rule.Rule{q}, nil)
	for _, r := range tests {
		if alone.Lookalike(r) != nil {
			return gate.ExplainLookalike(q, r)
		}
	}

	advice := `Correct or remove it, or give it a "suite" if it is another command's.`
	if names := nearestNames(q, tests); len(names) > 0 {
		advice += " The nearest names:\n" + strings.Join(names, "\n")
	}
	return advice
}

// nearestNames returns the tests or tags that an entry may have meant, the nearest first.
func nearestNames(q *rule.Rule, tests []*result.Result) []string {
	distances := editDistances(q, tests)
	maxDistance := len(q.String()) / 2

	var names []string
	for name, distance := range distances {
		if distance <= maxDistance {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return names[:min(len(names), maxSuggestions)]
}

// editDistances returns how far each test's name is from an entry's, or each tag for an entry by tag.
func editDistances(q *rule.Rule, tests []*result.Result) map[string]int {
	distances := map[string]int{}
	for _, r := range tests {
		if q.Tag != "" {
			for tag := range rule.Tags(r) {
				distances[tag] = levenshtein.ComputeDistance(q.Tag, tag)
			}
			continue
		}
		// An entry may give a test's whole name, or only its last title.
		toName := levenshtein.ComputeDistance(result.LastingText(q.Test), r.Lasting().Name())
		toTitle := levenshtein.ComputeDistance(q.Test, r.Title())
		distances[r.Lasting().String()] = min(toName, toTitle)
	}
	return distances
}
