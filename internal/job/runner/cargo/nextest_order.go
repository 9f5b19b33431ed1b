package cargo

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// oldestWithPriorities is the first version of nextest that starts tests by their priority.
	oldestWithPriorities = "0.9.91"
	lowestPriority       = -100
	highestPriority      = 100
)

// priorities returns the configuration that has nextest start a trial's tests in order, or "".
//
// A binary takes the place of its last test, since nextest's report could show no other order. There are only so many
// priorities, so in a long trial the first tests share one.
func (n *nextestRun) priorities() string {
	if len(n.order) < 2 || slices.Compare(numbersOf(n.version), numbersOf(oldestWithPriorities)) < 0 {
		return ""
	}
	lastPlaces := map[string]int{}
	var tests []*test
	for place, r := range n.order {
		lastPlaces[r.Scope] = place
		tests = append(tests, &test{Result: r, name: r.Name()})
	}
	slices.SortStableFunc(tests, func(a, b *test) int { return lastPlaces[a.Scope] - lastPlaces[b.Scope] })

	var config strings.Builder
	for place, one := range tests {
		priority := min(lowestPriority+len(tests)-1-place, highestPriority)
		filter := filtersetOf([]*test{one}, nil)
		fmt.Fprintf(&config, "[[profile.default.overrides]]\nfilter = %q\npriority = %d\n", filter, priority)
	}
	return config.String()
}
