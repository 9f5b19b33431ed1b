package health_test

import (
	"fmt"
	"testing"
)

func TestByVariant(t *testing.T) {
	for name, c := range map[string]struct{ story, want string }{
		"failures and retries":              {".1 .2& x1 .2& r1 .2& -1 -2&", "[{1 2 1} {2 0 3}]"},
		"no failure":                        {".1 .2&", "[]"},
		"passes before the flake came in":   {".2 .2 x1w .1", "[{1 1 1}]"},
		"a commit that broke every job":     {"x1 .2& x1 x2& .1 .2&", "[{1 1 1} {2 0 2}]"},
		"unless it passed on the same code": {"x1 x2& .2=", "[{2 1 1}]"},
		"an outage":                         {"x1 x2o .2", "[{1 1 0} {2 0 1}]"},
		"a pass apart from the suite":       {"x1 .2a", "[{1 1 0}]"},
		"a failure before the window":       {"x2 x1+ .2", "[{1 1 0} {2 0 1}]"},
	} {
		runs := play(c.story)
		if got := fmt.Sprint(logOf(runs).ByVariant(0, runs[len(runs)-1].Started)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
