package rule_test

import (
	"regexp"
	"slices"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

func test(style result.Style, scope string, path ...string) *result.Result {
	r := &result.Result{Test: result.Test{Scope: scope, Path: path, Style: style}}
	if style == result.StylePython {
		r.Path[len(path)-1], r.Params = result.SplitParams(r.Title())
	}
	return r
}

func suite() map[string]*result.Result {
	all := map[string]*result.Result{
		"go parent":  test(result.StyleGo, "shop/cart", "TestCart"),
		"go sub":     test(result.StyleGo, "shop/cart", "TestCart", "coupon"),
		"go sub#01":  test(result.StyleGo, "shop/cart", "TestCart", "coupon#01"),
		"go longer":  test(result.StyleGo, "shop/cart", "TestCartRefund", "late_@flake-9_again"),
		"go twin a":  test(result.StyleGo, "shop/cart", "TestTotal"),
		"go twin b":  test(result.StyleGo, "shop/search", "TestTotal"),
		"py 1":       test(result.StylePython, "tests/test_box.py", "TestBox", "test_p[1]"),
		"py 2":       test(result.StylePython, "tests/test_box.py", "TestBox", "test_p[2]"),
		"js chrome":  test(result.StyleArrow, "/srv/app/e2e/cart.spec.ts", "cart", "adds an item (@flake-77)"),
		"js webkit":  test(result.StyleArrow, "/srv/app/e2e/cart.spec.ts", "cart", "adds an item (@flake-77)"),
		"js near":    test(result.StyleArrow, "/srv/app/e2e/cart.spec.ts", "cart", "mails me@flake-77 @flake-771"),
		"java":       test(result.StyleArrow, "com.shop.payments.CardTest", "charges"),
		"duplicate":  test(result.StyleSpace, "a.test.js", "works"),
		"duplicate2": test(result.StyleSpace, "a.test.js", "works"),
	}
	all["js chrome"].File, all["js webkit"].File = all["js chrome"].Scope, all["js chrome"].Scope
	all["js webkit"].Project, all["duplicate2"].Ordinal, all["py 2"].Tags = "webkit", 1, []string{"@flake-77"}
	return all
}

func picked(q *rule.Rule) (keys []string) {
	all := suite()
	var results []*result.Result
	for _, r := range all {
		results = append(results, r)
	}
	matches := rule.Match([]*rule.Rule{q}, results)
	for key, r := range all {
		if matches.Covers(r) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func TestSelectorsPickExactly(t *testing.T) {
	const title = "adds an item (@flake-77)"
	js := []string{"js chrome", "js webkit"}
	for _, c := range []struct {
		selector rule.Selector
		want     []string
	}{
		{rule.Selector{Test: "TestCart"}, []string{"go parent", "go sub", "go sub#01"}},
		{rule.Selector{Test: "TestCart/coupon"}, []string{"go sub"}},
		{rule.Selector{Test: "coupon"}, []string{"go sub"}},
		{rule.Selector{Test: "TestCar"}, nil},
		{rule.Selector{Test: "testcart"}, nil},
		{rule.Selector{Test: "Cart/coupon"}, nil},
		{rule.Selector{Test: "TestTotal"}, nil},
		{rule.Selector{Test: "TestTotal", Scope: "shop/search"}, []string{"go twin b"}},
		{rule.Selector{Test: "TestTotal", Scope: "search"}, nil},
		{rule.Selector{Test: "test_p"}, []string{"py 1", "py 2"}},
		{rule.Selector{Test: "tests/test_box.py::TestBox::test_p[2]"}, []string{"py 2"}},
		{rule.Selector{Test: "TestBox"}, nil},
		{rule.Selector{Test: "cart"}, nil},
		{rule.Selector{Test: "an item (@flake-77)"}, nil},
		{rule.Selector{Test: "cart " + title}, js},
		{rule.Selector{Test: "cart › " + title, Scope: `.\e2e\cart.spec.ts`}, js},
		{rule.Selector{Test: title, Scope: "art.spec.ts"}, nil},
		{rule.Selector{Test: title, Project: "webkit"}, []string{"js webkit"}},
		{rule.Selector{Test: "com.shop.payments.CardTest#charges"}, []string{"java"}},
		{rule.Selector{Test: "works"}, nil},
		{rule.Selector{Test: suite()["duplicate2"].ID()}, []string{"duplicate2"}},
		{rule.Selector{Tag: "@flake-77"}, []string{"js chrome", "js webkit", "py 2"}},
		{rule.Selector{Tag: "@flake-9"}, []string{"go longer"}},
	} {
		if got := picked(&rule.Rule{Selector: c.selector}); !slices.Equal(got, c.want) {
			t.Errorf("%#v picks %q, want %q", c.selector, got, c.want)
		}
	}
}

func TestSuggestedSelectorsPickOneTest(t *testing.T) {
	var all []*result.Result
	for _, r := range suite() {
		all = append(all, r)
	}
	for i, s := range rule.Selectors(all, all) {
		q := &rule.Rule{Selector: s}
		if fits := rule.Match([]*rule.Rule{q}, all).Fits(q); len(fits) != 1 || !fits[0].Equal(all[i].Test) {
			t.Errorf("%#v, for %s, fits %v", s, all[i], fits)
		}
	}
}

func TestProtectedTestsAreSpared(t *testing.T) {
	for _, c := range []struct {
		test   string
		spares rule.Protection
		want   int
	}{
		{"charges", rule.Protection{Paths: []string{"payments"}}, 0},
		{"charges", rule.Protection{Paths: []string{"pay"}}, 1},
		{"TestCart", rule.Protection{Paths: []string{"./cart/**"}}, 0},
		{"test_p", rule.Protection{Paths: []string{"tests/test_*.py"}}, 0},
		{"test_p", rule.Protection{Tags: []string{"@flake-77"}}, 1},
	} {
		if got := picked(&rule.Rule{Selector: rule.Selector{Test: c.test}, ExceptProtected: &c.spares}); len(got) != c.want {
			t.Errorf("%s, sparing %v, picks %q; want %d tests", c.test, c.spares, got, c.want)
		}
	}
}

func TestGuardMustMatchEveryFailure(t *testing.T) {
	q := &rule.Rule{Selector: rule.Selector{Test: "adds"}, Failure: regexp.MustCompile("timed? out")}
	for name, c := range map[string]struct {
		failures []result.Failure
		want     bool
	}{
		"in the message":      {[]result.Failure{{Message: "timed out"}}, true},
		"in the detail":       {[]result.Failure{{Message: "Error", Detail: "timed out"}}, true},
		"only in the listing": {[]result.Failure{{Message: "41 != 42", Detail: `assert ok, "timed out"`, QuotesSource: true}}, false},
		"in one of two":       {[]result.Failure{{Message: "timed out"}, {Message: "41 != 42"}}, false},
		"with nothing said":   {nil, false},
	} {
		r := test(result.StyleArrow, "", "adds")
		r.Attempts = []result.Attempt{{Failures: c.failures}}
		if got := rule.Match([]*rule.Rule{q}, []*result.Result{r}).Covers(r); got != c.want {
			t.Errorf("%s: excused = %t, want %t", name, got, c.want)
		}
	}
}

func TestAnAutomaticRuleCoversOnlyWhatWasMeasured(t *testing.T) {
	parent := &result.Result{Test: result.Test{Path: []string{"TestP"}, Style: result.StyleGo}}
	sub, elsewhere := &result.Result{Test: result.Test{Path: []string{"TestP", "one"}, Style: result.StyleGo}}, &result.Result{Test: parent.Test, Project: "webkit"}
	m := rule.Match([]*rule.Rule{{Selector: rule.Selector{Test: parent.ID()}, Automatic: true}}, []*result.Result{parent, sub, elsewhere})
	if !m.Covers(parent) || m.Covers(sub) || m.Covers(elsewhere) {
		t.Errorf("it covers the test: %v; its subtest: %v; another project: %v", m.Covers(parent), m.Covers(sub), m.Covers(elsewhere))
	}
}

func TestProtectionIgnoresHowAnAccentIsEncoded(t *testing.T) {
	for _, forms := range [][2]string{{"cr\u00e8me", "cre\u0300me"}, {"cre\u0300me", "cr\u00e8me"}} {
		p := rule.Protection{Paths: forms[:1], Tags: []string{"@" + forms[0]}}
		if !p.HasScope("tests/"+forms[1]+"/a.py") || !p.HasTag("@"+forms[1]) {
			t.Errorf("%+q does not protect %+q", forms[0], forms[1])
		}
	}
}
