package buildkite

import (
	"strings"
	"testing"
)

// namesIn writes groups of units as "a b|c".
func namesIn(groups [][]unit) string {
	var texts []string
	for _, group := range groups {
		var names []string
		for _, u := range group {
			names = append(names, u.Name)
		}
		texts = append(texts, strings.Join(names, " "))
	}
	return strings.Join(texts, "|")
}

func TestBundle(t *testing.T) {
	at := func(path, name string) unit { return unit{Format: formatExample, Path: path, Name: name} }
	for want, units := range map[string][]unit{
		"a|b":     {at("x.js:1", "a"), at("x.js:2", "b")},
		"a c|b":   {at("x.js:1", "a"), at("x.js:2", "b"), at("x.js:1", "c")},
		"a a":     {at("x.js:1", "a"), at("x.js:2", "a")},
		"a|a":     {at("x.js:1", "a"), at("y.js:1", "a")},
		"a b a|c": {at("x.js:1", "a"), at("x.js:2", "b"), at("x.js:3", "c"), at("x.js:2", "a")},
	} {
		if got := namesIn(bundle(units)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFewestNodes(t *testing.T) {
	bundles := [][]unit{{{Millis: 60}}, {{Millis: 60}}, {{Millis: 60}}, {{Millis: 0}}}
	for _, c := range []struct {
		targetMillis int64
		limit, want  int
	}{
		{targetMillis: 180, limit: 9, want: 1},
		{targetMillis: 120, limit: 9, want: 2},
		{targetMillis: 90, limit: 9, want: 3},
		{targetMillis: 1, limit: 9, want: 3},
		{targetMillis: 1, limit: 2, want: 2},
	} {
		if got := fewestNodes(bundles, c.limit, c.targetMillis); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestUpperMedian(t *testing.T) {
	for want, values := range map[int64][]int64{7: {7}, 5: {9, 1, 5}, 6: {9, 6, 1, 2}} {
		if got := upperMedian(values); got != want {
			t.Errorf("%v: got %d, want %d", values, got, want)
		}
	}
}
