package hook

import (
	"slices"

	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// A split is what a hook needs to apply shard.Split's rule to the runner's own list of files.
type split struct {
	Known map[string]bool `json:"known"`
	Count int             `json:"count"`
	Turn  int             `json:"turn"`
}

func newSplit(s *shard.Split) *split {
	if s == nil {
		return nil
	}
	return &split{s.Known(), len(s.Plan), s.Turn()}
}

// checkSplit holds what each hook kept against what it should have, and returns the digest of the split, if there was one.
func checkSplit(want shard.Split, sessions []*session) (digest string, warnings []string) {
	var lists [][]string
	for _, s := range sessions {
		if s.sharded {
			warnings = []string{runner.ShardsItself}
			continue
		}
		followed := len(s.splits) > 0
		for _, e := range s.splits {
			lists = append(lists, e.Units, e.Filters)
			followed = followed && slices.Equal(slices.Sorted(slices.Values(e.Mine)), want.Mine(e.Units))
		}
		if !followed && s.Errors == nil {
			s.Fail("", "the suite was not split as planned, so sickbay's hook cannot split it on this version of "+s.hook.Name+"; use the runner's own sharding", "")
		}
	}
	if lists == nil {
		return "", warnings
	}
	return want.Digest(lists...), warnings
}
