package rule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

func TestWhichTestANameMeans(t *testing.T) {
	named := func(name string) result.Test {
		title, params := result.SplitParams(name)
		return result.Test{Scope: "cart", Path: strings.Split(title, "::"), Params: params, Style: result.StylePython}
	}
	var results []*result.Result
	retired := map[string]bool{"Gone::adds": true, "Gone::drops": true, "Lost::drops": true}
	names := strings.Fields("Gone::adds New::adds A::pays B::pays Gone::drops Lost::drops sums[1] sums[2] Old::ships Now::sends Old::packs Now::packs")
	for i := range 12 {
		name := fmt.Sprintf("Gone%d::waits", i)
		retired[name] = true
		names = append(names, name)
	}
	for _, name := range append(names, "New::waits") {
		results = append(results, &result.Result{Test: named(name), Outcome: result.Passed})
	}
	presentID := func(id string) string {
		for former, present := range map[string]string{"Old::ships": "Now::sends", "Old::packs": "Now::packs"} {
			if id == named(former).ID() {
				return named(present).ID()
			}
		}
		return id
	}

	for text, want := range map[string][]string{
		"adds":                   {"New::adds"},
		"Gone::adds":             {"Gone::adds"},
		named("Gone::adds").ID(): {"Gone::adds"},
		"waits":                  {"New::waits"},
		"pays":                   {"A::pays", "B::pays"},
		"drops":                  {"Gone::drops", "Lost::drops"},
		"sums":                   {"sums"},
		"sums[2]":                {"sums[2]"},
		"ships":                  {"Now::sends"},
		named("Old::ships").ID(): {"Now::sends"},
		"packs":                  {"Now::packs"},
		"add":                    nil,
		"":                       nil,
	} {
		fits := rule.ResolveRenamed(rule.Selector{Test: text}, results, presentID)
		for i := range fits {
			fits[i].Retired = retired[fits[i].Name()]
		}
		var got []string
		for _, fit := range rule.Likeliest(fits) {
			got = append(got, fit.OwnResults()[0].Name())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q means %q, want %q", text, got, want)
		}
	}
}
