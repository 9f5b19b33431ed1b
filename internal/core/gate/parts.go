package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// RecordedPart is a part as it was recorded: what a job did, where, and under which rules.
type RecordedPart struct {
	result.Part
	Origin   result.Origin
	Snapshot rule.Snapshot
	Trusted  bool
	// Unfinished marks a job that started and has delivered no results.
	Unfinished bool
}

// Name says which of a CI run's jobs this was.
func (e *RecordedPart) Name() string {
	var words []string
	if e.Origin.Shard.Count > 0 {
		words = append(words, "shard "+e.Origin.Shard.String())
	}
	if e.Lane != "" {
		words = append(words, string(e.Lane)+" lane")
	}
	return strings.Join(append(words, cmp.Or(e.Origin.Variant, "the default variant")), " of ")
}

// A place is the share of a run that a part is for.
type place struct {
	shard result.Shard
	lane  result.Lane
}

func (e *RecordedPart) place() place { return place{e.Origin.Shard, e.Lane} }

// groupBy sorts parts by a key. Each group keeps the order in which its parts were given.
func groupBy[Key comparable](parts []*RecordedPart, keyOf func(*RecordedPart) Key) map[Key][]*RecordedPart {
	groups := map[Key][]*RecordedPart{}
	for _, e := range parts {
		key := keyOf(e)
		groups[key] = append(groups[key], e)
	}
	return groups
}

// sizeOfLargest returns how many parts the largest of some groups has.
func sizeOfLargest[Key comparable](groups map[Key][]*RecordedPart) (size int) {
	for _, group := range groups {
		size = max(size, len(group))
	}
	return size
}

// Gaps says what keeps the deciding parts of one run from being the whole of it.
func Gaps(deciding []*RecordedPart) (gaps []string) {
	for _, e := range deciding {
		if e.Unfinished {
			gaps = append(gaps, e.Name()+" started and delivered no results: "+
				"it crashed, is still running, or its upload failed or was refused")
		}
	}
	gaps = append(gaps, missingShards(deciding)...)
	codeOf := codeAmong(deciding)
	for _, e := range deciding {
		if first := deciding[0]; codeOf(e) != codeOf(first) {
			gaps = append(gaps, describeCommits(first, e))
			break
		}
	}
	return append(gaps, disagreement(deciding)...)
}

// codeAmong returns a function that says what one of some parts tested, in the same words for a short hash and a full one.
func codeAmong(parts []*RecordedPart) func(*RecordedPart) string {
	var codes []string
	for _, e := range parts {
		if code := e.Origin.Code(); !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return func(e *RecordedPart) string { return result.FullCommit(e.Origin.Code(), slices.Values(codes)) }
}

func describeCommits(a, b *RecordedPart) string {
	return fmt.Sprintf("%s tested commit %q, and %s tested %q", a.Name(), a.Origin.Commit, b.Name(), b.Origin.Commit)
}

// missingShards names the shards that were not delivered, or that have fewer parts than their siblings.
func missingShards(deciding []*RecordedPart) (gaps []string) {
	var delivered map[place][]*RecordedPart
	checked := map[place]bool{}
	for _, e := range deciding {
		split := place{result.Shard{Count: e.Origin.Shard.Count}, e.Lane}
		if split.shard.Count == 0 || checked[split] {
			continue
		}
		checked[split] = true
		if delivered == nil {
			delivered = groupBy(deciding, (*RecordedPart).place)
		}
		gaps = append(gaps, missingSiblings(e, delivered)...)
	}
	return gaps
}

// missingSiblings does so for the split that one part belongs to.
func missingSiblings(e *RecordedPart, delivered map[place][]*RecordedPart) (gaps []string) {
	siblings := make([]RecordedPart, e.Origin.Shard.Count)
	expected := 1
	for i := range siblings {
		siblings[i].Lane = e.Lane
		siblings[i].Origin = e.Origin
		siblings[i].Origin.Shard.Index = i + 1
		expected = max(expected, partsOwedBySiblings(delivered[siblings[i].place()]))
	}
	for i := range siblings {
		sibling := &siblings[i]
		switch count := len(delivered[sibling.place()]); {
		case count == 0:
			gaps = append(gaps, sibling.Name()+" is missing")
		case count < expected:
			gaps = append(gaps, fmt.Sprintf("%s has %d of %d parts; give each leg or step its own --variant, and a re-run --attempt",
				sibling.Name(), count, expected))
		}
	}
	return gaps
}

// partsOwedBySiblings returns how many parts every shard must have, given those of one.
//
// In CI all shards do the same steps, and one leg's or step's part must not stand in for another's.
// Elsewhere, a shard may be recorded in any number of pieces, and only a command that comes twice shows a second leg.
func partsOwedBySiblings(shard []*RecordedPart) int {
	inCI := func(e *RecordedPart) bool { return e.Origin.Attempt > 0 || e.Origin.Job != "" }
	if slices.ContainsFunc(shard, inCI) {
		return len(shard)
	}
	return sizeOfLargest(groupBy(shard, stepOf))
}
