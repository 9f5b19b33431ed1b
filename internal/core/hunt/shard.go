package hunt

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// WantedBy returns which tests are one shard's to hunt. Every test is exactly one shard's, even if it was not listed.
//
// The shards cut the sorted list into equal stretches, so that most files stay whole, and a single file is divided too.
func WantedBy(shard result.Shard, listed []triage.Ref) func(triage.Ref) bool {
	var names []string
	for _, ref := range listed {
		names = append(names, sortName(ref))
	}
	slices.Sort(names)

	return func(ref triage.Ref) bool {
		if shard.Count == 0 {
			return true
		}
		place, _ := slices.BinarySearch(names, sortName(ref))
		place = min(place, len(names)-1)
		return place*shard.Count/len(names) == shard.Index-1
	}
}

// sortName is the same for a test and for its subtests and parameter sets, which may not be able to run apart.
func sortName(ref triage.Ref) string {
	titles := ref.Path
	if ref.Style == result.StyleGo {
		titles = titles[:1]
	}
	return strings.Join(slices.Concat([]string{ref.Project, ref.Scope}, titles), "\x00")
}
