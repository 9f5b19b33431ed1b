package alias

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// tests reads such as "cart.js|group|title@project".
func tests(texts ...string) (all []*result.Result) {
	for _, text := range texts {
		text, project, _ := strings.Cut(text, "@")
		fields := strings.Split(text, "|")
		test := result.Test{Scope: fields[0], Path: fields[1:], Style: result.StyleSpace}
		all = append(all, &result.Result{Test: test, File: fields[0], Project: project, Outcome: result.Passed})
	}
	return all
}

func TestLink(t *testing.T) {
	for name, c := range map[string]struct{ known, sent, want string }{
		"groups that came as one":       {"a.js|x|y|t", "a.js|x y|t", "a.js|x|y|t"},
		"an earlier guess gives way":    {"a.js|x y|t,a.js|x|y|t", "a.js|x y|t", "a.js|x|y|t"},
		"a guess takes nothing over":    {"a.js|x y|t", "a.js|x|y|t", "a.js|x|y|t"},
		"another machine's path":        {"web/a.js|t", "/build/web/a.js|t", "web/a.js|t"},
		"a path from a subfolder":       {"web/a.js|t", "a.js|t", "web/a.js|t"},
		"no file":                       {"a.js|x|t", "|x t", "a.js|x|t"},
		"two fit":                       {"a.js|x|t,b.js|x|t", "|x t", "|x t"},
		"one test in two projects":      {"a.js|x|t@p,a.js|x|t@q", "|x t", "a.js|x|t"},
		"another file":                  {"a.js|t", "b.js|t", "b.js|t"},
		"only part of a file's name":    {"cart.js|t", "art.js|t", "art.js|t"},
		"a known file is itself":        {"a.js|t,web/a.js|t", "a.js|t", "a.js|t"},
		"the fit came too":              {"web/a.js|t", "a.js|t,web/a.js|t", "a.js|t,web/a.js|t"},
		"two want the same":             {"a.js|t", "/x/a.js|t,/y/a.js|t", "/x/a.js|t,/y/a.js|t"},
		"a new file among rooted paths": {"web/a.js|t,b.js|u", "a.js|t,b.js|u", "a.js|t,b.js|u"},
	} {
		sent := tests(strings.Split(c.sent, ",")...)
		Index(tests(strings.Split(c.known, ",")...)).Link(sent)
		if !slices.EqualFunc(sent, tests(strings.Split(c.want, ",")...), func(a, b *result.Result) bool { return a.Equal(b.Test) }) {
			t.Errorf("%s: got %q, want %s", name, sent, c.want)
		}
	}
}

func TestLinkLeavesNamesakes(t *testing.T) {
	sent := tests("|x t", "|x t")
	sent[1].Ordinal = 1
	Index(tests("a.js|x|t")).Link(sent)
	if sent[0].Scope != "" {
		t.Errorf("one of two tests with no file became %s", sent[0])
	}
}

func TestLinkKeepsTags(t *testing.T) {
	known, sent := tests("a.js|x|y|t", "a.js|u"), tests("a.js|x y|t", "a.js|u")
	known[0].Tags, known[1].Tags = []string{"@critical"}, []string{"@critical"}
	Index(known).Link(sent)
	for _, r := range sent {
		if !rule.HasTag(r, "@critical") {
			t.Errorf("%s lost the tag that protects it", r)
		}
	}
}

func TestQuarantined(t *testing.T) {
	of := func(test string, edit func(*rule.Rule)) *rule.Rule {
		q := &rule.Rule{Selector: rule.Selector{Test: tests(test)[0].ID()}, Action: rule.Mute}
		edit(q)
		return q
	}
	mute, skip := func(*rule.Rule) {}, func(q *rule.Rule) { q.Action = rule.Skip }
	const a, b = "a.js|x|t", "b.js|x|t"
	for name, c := range map[string]struct {
		runner, known, want string
		rules               []*rule.Rule
	}{
		"one test":           {"jest", a, "mute x/t", []*rule.Rule{of(a, mute)}},
		"a namesake":         {"jest", a + "," + b, "", []*rule.Rule{of(a, mute)}},
		"both namesakes":     {"jest", a + "," + b, "mute x/t", []*rule.Rule{of(a, skip), of(b, mute)}},
		"both skipped":       {"jest", a + "," + b, "skip x/t", []*rule.Rule{of(a, skip), of(b, skip)}},
		"alike once joined":  {"jest", "a.js|x/y|t,a.js|x|y/t", "", []*rule.Rule{of("a.js|x/y|t", mute)}},
		"a pattern":          {"jest", a, "", []*rule.Rule{of(a, func(q *rule.Rule) { q.Failure = regexp.MustCompile("") })}},
		"evidence":           {"jest", a, "", []*rule.Rule{of(a, func(q *rule.Rule) { q.Evidence = &rule.Evidence{} })}},
		"protected":          {"jest", a, "", []*rule.Rule{of(a, func(q *rule.Rule) { q.ExceptProtected = &rule.Protection{Paths: []string{"a.js"}} })}},
		"one of 2 projects":  {"playwright", a + "@p," + a + "@q", "", []*rule.Rule{of(a, func(q *rule.Rule) { q.Project = "p" })}},
		"all projects":       {"playwright", a + "@p," + a + "@q", "mute  p a.js x t/t,mute  q a.js x t/t", []*rule.Rule{of(a, mute)}},
		"files of one name":  {"playwright", "e/a.js|t,f/a.js|t", "mute   e/a.js t/t", []*rule.Rule{of("e/a.js|t", mute)}},
		"a rule for nothing": {"jest", b, "", []*rule.Rule{of(a, mute)}},
	} {
		var got []string
		for _, e := range (Directory{Runner: c.runner, Tests: tests(strings.Split(c.known, ",")...)}).Quarantined(c.rules) {
			got = append(got, string(e.Action)+" "+e.String())
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
