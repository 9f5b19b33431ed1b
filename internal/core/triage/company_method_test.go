package triage

import (
	"testing"

	"sickbay/internal/core/result"
)

func TestCompanyOfAMethodThatRanUnderALongerName(t *testing.T) {
	ran := func(title, params string) *result.Result {
		return &result.Result{Test: result.Test{Scope: "shop.CartTest", Path: []string{title}, Params: params}, Outcome: result.Passed}
	}
	order := map[string][]*result.Result{"": {ran("pollutes", "()"), ran("pays", "()")}}
	company, _ := CompanyOf(ran("pays", ""), []result.Ordering{{Order: order}})
	if len(company.Earlier) != 1 || company.Earlier[0].Path[0] != "pollutes" {
		t.Errorf("the earlier tests are %v, want pollutes alone", company.Earlier)
	}
}
