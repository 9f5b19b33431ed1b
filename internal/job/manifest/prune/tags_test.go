package prune

import (
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/untag"

	"github.com/google/go-cmp/cmp"
)

func TestUnusedTags(t *testing.T) {
	tests := []struct {
		name      string
		proposals []proposal
		want      []string
	}{
		{"goes with its entry", []proposal{removing(tagged("@a")), keeping(tagged("@b"))}, []string{"@a"}},
		{"goes once with two entries", []proposal{removing(tagged("@a")), removing(tagged("@a"))}, []string{"@a"}},
		{"stays for another entry", []proposal{removing(tagged("@a")), keeping(tagged("@a"))}, nil},
		{"stays for a protection", []proposal{removing(tagged("@critical"))}, nil},
		{"a name is no tag", []proposal{removing(named("pays"))}, nil},
	}
	for _, test := range tests {
		if got := unusedTags(manifestOf(test.proposals...), test.proposals); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestKeepUnjudgedTags(t *testing.T) {
	const (
		goes      = "it is well"
		unjudged  = "gives the tag to a test that has not been judged"
		hasChange = "has changed since the last trusted run"
	)
	pays := recordOf("cart.js", "pays")
	useIn := func(file string, declarations int) untag.Use {
		return untag.Use{File: file, Tag: "@a", Declarations: declarations}
	}

	tests := []struct {
		name      string
		proposals []proposal
		uses      []untag.Use
		retagged  bool
		// wantWhy is in the first proposal's reason.
		wantWhy string
	}{
		{
			name:      "each declaration was judged",
			proposals: []proposal{removing(tagged("@a"), pays)},
			uses:      []untag.Use{useIn("cart.js", 1)},
			wantWhy:   goes,
		},
		{
			name:      "a test in two projects is one declaration",
			proposals: []proposal{removing(tagged("@a"), pays, pays)},
			uses:      []untag.Use{useIn("cart.js", 2)},
			wantWhy:   unjudged,
		},
		{
			name:      "another file has the tag",
			proposals: []proposal{removing(tagged("@a"), pays)},
			uses:      []untag.Use{useIn("cart.js", 1), useIn("new.js", 1)},
			wantWhy:   "new.js " + unjudged,
		},
		{
			name:      "the test inherits the tag",
			proposals: []proposal{removing(tagged("@a"), pays)},
			uses:      []untag.Use{useIn("base.js", 1)},
			wantWhy:   goes,
		},
		{
			name:      "the other file is outside the entry's scope",
			proposals: []proposal{removing(entryFor(rule.Selector{Tag: "@a", Scope: "cart.js"}), pays)},
			uses:      []untag.Use{useIn("cart.js", 1), useIn("new.js", 1)},
			wantWhy:   goes,
		},
		{
			name:      "the rest may be another entry's",
			proposals: []proposal{removing(tagged("@a"), pays), keeping(tagged("@a"))},
			uses:      []untag.Use{useIn("cart.js", 2)},
			wantWhy:   goes,
		},
		{
			name:      "the file has changed",
			proposals: []proposal{removing(tagged("@a"), pays)},
			uses:      []untag.Use{useIn("cart.js", 1)},
			retagged:  true,
			wantWhy:   hasChange,
		},
	}
	for _, test := range tests {
		retagged := func(_ untag.Use, commits []string) bool {
			return test.retagged && slices.Equal(commits, []string{pays.Commit})
		}
		uses := tagUses{all: test.uses, filesOf: scopeAsFile, retagged: retagged}
		keepUnjudgedTags(manifestOf(test.proposals...), test.proposals, uses)

		got := test.proposals[0]
		if !strings.Contains(got.why, test.wantWhy) || got.removes() != (test.wantWhy == goes) {
			t.Errorf("%s: got %s, since %q; want %q", test.name, got.action, got.why, test.wantWhy)
		}
	}
}

func TestUntagOrders(t *testing.T) {
	const marker = entrycheck.Marker
	pays := recordOf("cart.js", "pays", marker)
	released := removing(named("pays"), pays)

	type outcome struct {
		Marker             string
		Shared, KeepTitles bool
	}
	tests := []struct {
		name  string
		other proposal
		want  outcome
	}{
		{"a test that stays elsewhere", keeping(tagged("@b"), recordOf("site.js", "loads")), outcome{Marker: marker}},
		{"one that stays here", keeping(tagged("@b"), recordOf("cart.js", "adds @b")), outcome{Marker: marker, Shared: true}},
		{"a second entry for the same test", keeping(tagged("@b"), pays), outcome{Shared: true}},
		{
			"one that is named with its tag",
			keeping(named("adds @b"), recordOf("cart.js", "adds @b")),
			outcome{Marker: marker, Shared: true, KeepTitles: true},
		},
		{"an entry whose tests are unknown", keeping(named("adds")), outcome{Marker: marker, Shared: true}},
		{"such an entry with an ID", keeping(named(pays.Result().ID())), outcome{Marker: marker, Shared: true, KeepTitles: true}},
		{"such an entry for another file", keeping(entryFor(rule.Selector{Test: "a", Scope: "site.js"})), outcome{Marker: marker}},
	}
	for _, test := range tests {
		proposals := []proposal{released, test.other}
		orders := untagOrders(manifestOf(proposals...), proposals, scopeAsFile)

		order, ordered := orders["cart.js"]
		if !ordered || len(orders) != 1 {
			t.Errorf("%s: got orders %v, want one, for cart.js", test.name, orders)
		}
		got := outcome{Marker: order.Marker, Shared: order.Shared, KeepTitles: order.KeepTitles}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("beside %s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestStrandedTests(t *testing.T) {
	const marker = entrycheck.Marker
	proposals := []proposal{removing(named("pays"), recordOf("cart.js", "pays", marker), recordOf("cart.js", "adds"))}
	orders := untagOrders(manifestOf(proposals...), proposals, scopeAsFile)

	tests := []struct {
		name string
		edit untag.Rewrite
		want []string
	}{
		{"the marker was removed", untag.Rewrite{Removed: []string{marker}}, nil},
		{"it was left for a person", untag.Rewrite{Left: []untag.Place{{Tag: marker}}}, nil},
		{"it was not found", untag.Rewrite{Removed: []string{"@a"}}, []string{"pays (cart.js)"}},
	}
	for _, test := range tests {
		changes := []source.TagRemoval{{File: "cart.js", Rewrite: test.edit}}
		if got := strandedTests(proposals, orders, changes, scopeAsFile); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
