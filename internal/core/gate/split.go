package gate

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
)

// disagreement names a shard that did not follow a split which another did. Tests may have fallen between them.
//
// It goes by digests and not by steps, since one step's command may differ from shard to shard.
func disagreement(deciding []*RecordedPart) []string {
	byPlace := groupBy(deciding, (*RecordedPart).place)
	checked := map[string]bool{}
	for _, e := range deciding {
		key := e.Split + string(e.Lane)
		if e.Split == "" || checked[key] {
			continue
		}
		checked[key] = true
		for i, count := 1, e.Origin.Shard.Count; i <= count; i++ {
			siblings := byPlace[place{result.Shard{Index: i, Count: count}, e.Lane}]
			// One that is missing or unfinished is a gap already.
			if len(siblings) > 0 && !slices.ContainsFunc(siblings, func(s *RecordedPart) bool { return s.Split == e.Split || s.Unfinished }) {
				return []string{fmt.Sprintf("%s and %s did not split the suite alike, so some tests may have run in neither; "+
					"give all shards the same plan, command and files, and run them all again", e.Name(), siblings[0].Name())}
			}
		}
	}
	return nil
}
