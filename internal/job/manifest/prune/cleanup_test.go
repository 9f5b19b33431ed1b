package prune

import (
	"strings"
	"testing"

	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/untag"

	"github.com/google/go-cmp/cmp"
)

func exampleCleanUp(written bool) CleanUp {
	defect := proposal{entry: named("pays"), action: trackrecord.Defect, why: "it always fails", expiring: true}
	defect.entry.Suite = "shop"
	proposals := []proposal{keeping(tagged("@b")), defect, removing(tagged("@a"))}
	for i := range proposals {
		proposals[i].entry.Source = "q.json:1"
	}

	left := []untag.Place{{Tag: entrycheck.Marker, Before: 9, After: 8}}
	edit := untag.Rewrite{Removed: []string{"@a"}, Retitled: true, Left: left}
	return newCleanUp(proposals, []source.TagRemoval{{File: "cart.js", Rewrite: edit}}, written)
}

func TestCleanUpLines(t *testing.T) {
	start := []string{
		`q.json:1: keep "@b": it is not well`,
		`q.json:1: defect "pays of shop": it always fails`,
		`q.json:1: expiring "pays of shop": it blocks from 2027-01-20, and its owner is @shop/cart`,
		`q.json:1: remove "@a": it is well`,
		"cart.js: remove @a. A title changes, so its tests get new IDs and start a new history",
	}
	const byHand = ": remove @quarantine by hand, if it is on a test that no longer has an entry"
	ends := map[bool][]string{
		false: {"cart.js:9" + byHand, "1 entry can go; --write makes these changes"},
		true:  {"cart.js:8" + byHand, "removed 1 entry; review the changes, and commit them"},
	}
	for written, end := range ends {
		if diff := cmp.Diff(append(start, end...), exampleCleanUp(written).Lines()); diff != "" {
			t.Errorf("with written = %v (-want +got):\n%s", written, diff)
		}
	}
}

func TestCleanUpMarkdown(t *testing.T) {
	const want = `### Quarantine clean-up

1 entry can go, of 3. The evidence is from trusted runs of the default branch.

| Remove | Why | Owner | Issue | Expires |
|---|---|---|---|---|
| '@a' | 'it is well' | '@shop/cart' | 'SHOP-412' | 2027-01-20 |

Tags that go too:

- 'cart.js': '@a'. A title changes, so its tests get new IDs and start a new history

To edit by hand:

- [ ] 'cart.js:8': remove '@quarantine', if it is on a test that no longer has an entry

| Keep | Why | Owner | Issue | Expires |
|---|---|---|---|---|
| 'pays of shop' | **Defect:** 'it always fails' | '@shop/cart' | 'SHOP-412' | 2027-01-20 ⚠️ |
| '@b' | 'it is not well' | '@shop/cart' | 'SHOP-412' | 2027-01-20 |
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), exampleCleanUp(true).Markdown()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
