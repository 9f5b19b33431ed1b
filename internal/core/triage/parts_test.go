package triage

import (
	"slices"
	"testing"

	"sickbay/internal/core/result"
)

func TestMinimize(t *testing.T) {
	for name, test := range map[string]struct{ needed, want []int }{
		"the nearest":  {needed: []int{0}, want: []int{0}},
		"the farthest": {needed: []int{99}, want: []int{99}},
		"a pair":       {needed: []int{3, 60}, want: []int{60, 3}},
		"four":         {needed: []int{1, 2, 3, 4}, want: []int{4, 3, 2, 1}},
		"too many":     {needed: []int{1, 2, 3, 4, 5}},
	} {
		got := minimize(100, func(suspects []int) bool {
			for _, needed := range test.needed {
				if !slices.Contains(suspects, needed) {
					return false
				}
			}
			return true
		})
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestKindOfFailure(t *testing.T) {
	for _, test := range []struct {
		failure result.Failure
		want    FailureKind
	}{
		{result.Failure{Message: "expected 4", Detail: "WARNING: DATA RACE"}, DataRace},
		{result.Failure{Message: "timed out, expected 4"}, Late},
		{result.Failure{Message: "expected 4", Detail: "    at waitTimeoutError (a.js:1)"}, WrongValue},
		{result.Failure{Message: "no such file", Detail: "assert ready", QuotesSource: true}, OtherError},
		{result.Failure{Detail: "got 3, want 4"}, WrongValue},
	} {
		if got := kindOf([]result.Failure{test.failure}); got != test.want {
			t.Errorf("%+v: got %s, want %s", test.failure, got, test.want)
		}
	}
}

func TestCheckConditions(t *testing.T) {
	for name, test := range map[string]struct {
		conditions Conditions
		allowed    bool
	}{
		"a time zone":                {Conditions{Env: map[string]string{"TZ": "Asia/Tokyo"}, Seed: "7", Workers: 4}, true},
		"a variable that loads code": {Conditions{Env: map[string]string{"NODE_OPTIONS": "x"}}, false},
		"a value with a space":       {Conditions{Env: map[string]string{"TZ": "a b"}}, false},
		"a seed with a space":        {Conditions{Seed: "1 2"}, false},
		"too many workers":           {Conditions{Workers: mostWorkers + 1}, false},
		"negative memory":            {Conditions{MiB: -1}, false},
	} {
		if err := test.conditions.Check(); (err == nil) != test.allowed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCompanyOf(t *testing.T) {
	goTest := func(path ...string) *result.Result {
		return &result.Result{Test: result.Test{Path: path, Style: result.StyleGo}, Outcome: result.Passed}
	}
	subject := goTest("TestCart", "adds")
	skipped := goTest("TestSkipped")
	skipped.Outcome = result.Skipped

	var ordering result.Ordering
	ordering.Order = map[string][]*result.Result{
		"a": {goTest("TestA"), goTest("TestA", "sub"), skipped, goTest("TestCart"), subject, goTest("TestCart", "pays")},
		"b": {goTest("TestB"), goTest("TestB")},
	}
	company, _ := CompanyOf(subject, []result.Ordering{{}, ordering})

	got := []string{joinNames(company.Earlier), joinNames(company.Beside), joinNames(company.Later)}
	if want := []string{"TestA", "TestB", "TestCart/pays"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
