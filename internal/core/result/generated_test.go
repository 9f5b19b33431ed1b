package result_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"

	"pgregory.net/rapid"
)

func TestLastingText(t *testing.T) {
	for written, want := range map[string]string{
		"sorts (with seed=-1799059683)":                     "sorts (with seed=…)",
		"testSort {seed=[9F0A33B1C2D4E5F6:1A2B3C4D5E6F70]}": "testSort {seed=[…]}",
		"[<function <lambda> at 0x7f3a2c1d9e50>-1]":         "[<function <lambda> at 0x…>-1]",
		"test_1__Row_object_at_0x000001F2A3B4C5D6_":         "test_1__Row_object_at_0x…_",
		"[<MagicMock name='db' id='140234567890'>]":         "[<MagicMock name='db' id='…'>]",
		"takes #<Shop::Row:0x000055d5c8a3b2c8 @n=1>":        "takes #<Shop::Row:0x… @n=1>",
		"takes HASH(0x55d5c8a3b2c8)":                        "takes HASH(0x…)",
		"(*cart.Row)(0x2a5b8c012345)":                       "(*cart.Row)(0x…)",
		"{1_0xc000012345}":                                  "{1_0x…}",
		"[1] Cart$$Lambda$14/0x0000000800c03000@1b6d3586":   "[1] Cart$$Lambda…",
		"(shop.Row@639aba11,[I@a9b3c1f, [LRow;@54327712)":   "(shop.Row@…,[I@…, [LRow;@…)",
		"[2] Mock for Cart, hashCode: 1831932724":           "[2] Mock for Cart, hashCode: …",
	} {
		got := result.LastingText(written)
		if got != want || result.LastingText(got) != got {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
		if strings.Contains(written, "Lambda") {
			continue // No runner of the JVM's is given a pattern, and a slash would let one for Go match subtests.
		}
		for _, from := range []string{written, want} {
			if pattern := result.TitlePattern(from); !regexp.MustCompile("^" + pattern + "$").MatchString(written) {
				t.Errorf("%s does not match %s", pattern, written)
			}
		}
	}
}

func TestWhatPeopleWriteIsNotGenerated(t *testing.T) {
	for _, title := range []string{
		"parses 0xdeadbeef", "clamps 0x7fffffffffff", "faults at 0x00400000", "status 0xc0000005", "seed=42", "on 2027-01-20",
		"logs in with Admin@123456", "mails Bob@abc123.com", "pins shop@4f1c09b", "Row@deadbeef", "Loading…",
		"finds 550e8400-e29b-41d4-a716-446655440000",
	} {
		if result.Varies(title) || result.TitlePattern(title) != regexp.QuoteMeta(title) {
			t.Errorf("%q is taken for %q", title, result.LastingText(title))
		}
	}
}

func seeded(seed int, outcome result.Outcome) *result.Result {
	return &result.Result{Test: result.Test{Path: []string{fmt.Sprintf("sorts (with seed=%d)", seed)}}, Outcome: outcome}
}

// Whatever the seeds of two starts, each test of one is found in the other, and no two of one start are joined.
func TestGeneratedNamesLastAndStayApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 5).Draw(t, "tests")
		start := func() *result.Builder {
			var b result.Builder
			for _, seed := range rapid.SliceOfNDistinct(rapid.Int(), count, count, rapid.ID).Draw(t, "seeds") {
				if r := seeded(seed, result.Passed); rapid.Bool().Draw(t, "added") {
					b.Add(r)
				} else {
					b.KeepApart(r)
					b.Repeat(r)
				}
			}
			return &b
		}

		first, second := start(), start()
		if len(first.Results) != count || len(second.Results) != count {
			t.Fatalf("%d tests became %d and %d", count, len(first.Results), len(second.Results))
		}
		for i, r := range first.Results {
			if again := second.FindLike(r); again != second.Results[i] || again.ID() != r.ID() {
				t.Fatalf("test %d was found as %v", i, again)
			}
		}
	})
}

func TestMergedResultHasTheSeedThatFailed(t *testing.T) {
	for second, want := range map[result.Outcome]string{result.Passed: "sorts (with seed=1)", result.Failed: "sorts (with seed=…)"} {
		merged := result.Merge(
			result.Report{Results: []*result.Result{seeded(2, second)}},
			result.Report{Results: []*result.Result{seeded(1, result.Failed)}},
		)
		if len(merged.Results) != 1 || merged.Results[0].Name() != want {
			t.Errorf("got %v, want only %s", merged.Results, want)
		}
	}
}

func TestIDOfAnEarlierReleaseIsKnown(t *testing.T) {
	const released = "t1-ead5b718e1f9011138bf"
	test := result.Test{Scope: "c", Path: []string{"sorts (with seed=42)"}, Ordinal: 1}
	if !slices.Contains(test.LiteralIDs(), released) {
		t.Errorf("got %v, without %s", test.LiteralIDs(), released)
	}
}
