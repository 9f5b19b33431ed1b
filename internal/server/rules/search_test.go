package rules

import (
	"maps"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/model"
)

func TestFilterPicksAndCountsRules(t *testing.T) {
	now := time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	annotations := model.Annotations{Owners: map[string][]string{"cart": {"@cart"}}}
	all := []model.Rule{
		{ID: "line:3", Source: model.FromManifest, Status: model.RuleActive, Terms: model.Terms{EndsAt: now.Add(time.Hour)}},
		{ID: "line:30", Source: model.FromManifest, Status: model.RuleExpired, Terms: model.Terms{EndsAt: now, Owner: "@cart-2"}},
		{ID: "r-1", Source: model.Manual, Status: model.RuleActive, Scope: "cart", Terms: model.Terms{Reason: "Slow disk"}},
	}

	for name, c := range map[string]struct {
		filter Criteria
		want   string
	}{
		"all, newest first":     {Criteria{Status: StatusAny}, "r-1 line:30 line:3"},
		"active":                {Criteria{Status: model.RuleActive}, "r-1 line:3"},
		"expiring, not expired": {Criteria{Status: StatusExpiring}, "line:3"},
		"a source":              {Criteria{Status: model.RuleActive, Source: model.Manual}, "r-1"},
		"an exact ID":           {Criteria{Status: StatusAny, ID: "line:3"}, "line:3"},
		"the owner of its test": {Criteria{Status: StatusAny, Owner: "@cart"}, "r-1"},
		"words in any field":    {Criteria{Status: StatusAny, Keywords: model.KeywordsOf("disk @CART")}, "r-1"},
		"a word that none has":  {Criteria{Status: StatusAny, Keywords: model.KeywordsOf("disk line")}, ""},
	} {
		var ids []string
		for _, r := range c.filter.apply(all, annotations, now).Rules {
			ids = append(ids, r.ID)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}

	got := Criteria{Status: model.RuleExpired, Source: model.FromManifest}.apply(all, annotations, now).Counts
	want := map[string]int{StatusAny: 2, model.RuleActive: 1, StatusExpiring: 1, model.RuleExpired: 1}
	if !maps.Equal(got, want) {
		t.Errorf("the counts follow all of a filter but its status: got %v, want %v", got, want)
	}
}
