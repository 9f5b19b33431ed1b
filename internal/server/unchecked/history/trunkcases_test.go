package history

import (
	"slices"
	"testing"
	"time"

	"sickbay/internal/server/store"
)

func TestCasesThatHold(t *testing.T) {
	const tagged, plain = 0, 1
	seen := func(number int, variant, run string, daysAgo int) trunkSighting {
		started := time.Date(2030, 1, 30-daysAgo, 0, 0, 0, 0, time.UTC)
		return trunkSighting{number, &store.Part{Mark: store.Mark{Started: started.UnixMicro()}, Variant: variant, Run: run}}
	}
	for name, c := range map[string]struct {
		sightings []trunkSighting
		want      []int
	}{
		"a later run drops the tag": {
			[]trunkSighting{seen(plain, "linux", "r2", 0), seen(tagged, "linux", "r1", 1)}, []int{plain},
		},
		"two steps of one run differ": {
			[]trunkSighting{seen(plain, "linux", "r1", 0), seen(tagged, "linux", "r1", 1)}, []int{plain, tagged},
		},
		"a variant never had the tag": {
			[]trunkSighting{seen(plain, "junit", "r2", 0), seen(tagged, "linux", "r1", 1)}, []int{plain, tagged},
		},
		"the variant with the tag is silent": {
			[]trunkSighting{seen(plain, "junit", "r2", 0), seen(tagged, "linux", "r1", 9)}, []int{plain},
		},
		"one variant has dropped it, and the other has not run since": {
			[]trunkSighting{seen(plain, "linux", "r3", 0), seen(tagged, "mac", "r2", 1), seen(tagged, "linux", "r1", 2)},
			[]int{plain},
		},
		"one variant has dropped it, and the other still has it": {
			[]trunkSighting{seen(tagged, "mac", "r3", 0), seen(plain, "linux", "r2", 1), seen(tagged, "linux", "r1", 2)},
			[]int{tagged, plain},
		},
	} {
		if got := casesThatHold(c.sightings); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
