package hook

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// A split is what a hook needs to apply shard.Split's rule to the runner's own list of files.
type split struct {
	Known map[string]bool `json:"known"`
	Index int             `json:"index"`
	Count int             `json:"count"`
	Turn  int             `json:"turn"`
}

func newSplit(s shard.Split) *split {
	return &split{Known: s.Known(), Index: s.Index, Count: len(s.Plan), Turn: s.Turn()}
}

// checkSplit holds what each hook kept against what it should have, and returns the digest of the split, if there was one.
func checkSplit(want shard.Split, starts []*start) (digest string, warnings []string) {
	var lists [][]string
	for _, s := range starts {
		if s.relayed != nil { // Its runner has applied the plan itself.
			if own := s.relayed.Part.Split; own != "" {
				lists = append(lists, []string{own})
			}
			continue
		}
		if s.sharded {
			warnings = []string{runner.ShardsItself}
			continue
		}
		for _, e := range s.splits {
			lists = append(lists, e.Units, e.Filters)
		}
		// A start that reported no test may have been for something else, as "pytest --version" is.
		hadTests := len(s.Results) > 0 || len(s.splits) > 0
		if hadTests && !s.followed(want) && s.Errors == nil {
			s.Errors = []result.Error{{Message: "the suite was not split as planned, " +
				"so sickbay's hook cannot split it on this version of " + s.runner + "; use the runner's own sharding"}}
		}
	}
	if lists == nil {
		return "", warnings
	}
	return want.Digest(lists...), warnings
}

// followed reports whether the hook split its files, and kept just those that the plan gives this shard.
func (s *start) followed(want shard.Split) bool {
	for _, e := range s.splits {
		kept := slices.Sorted(slices.Values(e.Mine))
		if !slices.Equal(kept, want.Mine(e.Units)) {
			return false
		}
	}
	return len(s.splits) > 0
}
