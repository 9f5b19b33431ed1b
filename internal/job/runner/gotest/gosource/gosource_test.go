package gosource_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/job/runner/gotest/gosource"
)

const header = `package shop
import ("flag"; "os"; "os/exec"; "runtime"; "strings"; "testing"; "shop/unknown")
`

// parse returns a package of one test file, and the place of its line that ends in "// here", if it has one.
func parse(t *testing.T, code string) (pkg *gosource.Package, places []string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop_test.go"), []byte(header+code), 0o600); err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(header+code, "\n") {
		if strings.HasSuffix(line, "// here") {
			places = append(places, fmt.Sprintf("shop_test.go:%d", i+1))
		}
	}
	pkg = gosource.Parse(dir, []string{"shop_test.go"}, func(string) *gosource.Package { return nil })
	if pkg.Unparsed {
		t.Fatalf("this is not Go:\n%s", code)
	}
	return pkg, places
}

func TestSkipIsFixed(t *testing.T) {
	const setsReady = `var ready bool; func TestQ(t *testing.T) { ready = true };`
	for _, c := range []struct {
		fixed        bool
		body, others string
	}{
		{true, `t.Skip()`, ``},
		{true, `if testing.Short() || runtime.GOOS == "windows" { t.Skip() }`, ``},
		{true, `switch runtime.GOARCH { case "arm": t.Skipf("") }`, ``},
		{true, `if !enabled { t.Skip() }`, `const enabled = false`},
		{true, `if !*slow { t.Skip() }`, `var slow = flag.Bool("slow", false, "")`},
		{true, `if v, ok := os.LookupEnv("A"); !ok || strings.ToLower(v) != "yes" { t.Skip() }`, ``},
		{true, `if os.Getenv("A") == "" { t.Skip() }`, `func TestQ(t *testing.T) { os.Setenv("B", ""); t.Setenv("A", "") }`},
		{true, `if !docker { t.Skip() }`, `var docker bool; func TestMain(m *testing.M) { docker = probe() }`},
		{true, `need(t, "A")`, `func need(t *testing.T, name string) { if os.Getenv(name) == "" { t.Skip() } }`},
		{true, `if onMac() { t.Skip() }`, `func onMac() bool { return runtime.GOOS == "darwin" }`},
		{true, `for _, c := range []row{{skip: true, in: f()}} { t.Run("", func(t *testing.T) { if c.skip { t.Skip() } }) }`, ``},
		{true, `if ready { t.Run("", func(t *testing.T) { t.Skip() }) }`, setsReady},
		{true, "if testing.Short() { t.Skip() } // here\nif !ready { t.Skip() }", setsReady},
		{true, `for i := 0; i < 3; i++ { if testing.Short() { t.Skip() } }`, ``},
		{true, `run := func(t *testing.T) { if testing.Short() { t.Skip() } }; t.Run("", run)`, ``},
		{true, `need := func(t *testing.T) { if testing.Short() { t.Skip() } }; need(t)`, ``},
		{true, `with(t, func() { if testing.Short() { t.Skip() } })`, `func with(t *testing.T, f func()) { f() }`},
		{true, `_, err := exec.LookPath("docker"); if err != nil { t.Skip() }; err = start()`, ``},

		{false, `if _, err := exec.LookPath("bin/tool"); err != nil { t.Skip() }`, ``},
		{false, `skip := func() { t.Skip() }; if !ready { skip() }`, setsReady},
		{false, `with(t, func() { t.Skip() })`, setsReady + `func with(t *testing.T, f func()) { if ready { return }; f() }`},
		{false, `t.Run("", func(*testing.T) { t.Setenv("A", "1") }); if os.Getenv("A") == "" { t.Skip() }`, ``},
		{false, "if testing.Short() { t.Skip() }\nif !ready { t.Skip() } // here", setsReady},
		{false, `if testing.Short() || !ready { t.Skip() }`, setsReady},
		{false, `if ready { return }; t.Skip()`, setsReady},
		{false, `if ready {} else if testing.Short() { t.Skip() }`, setsReady},
		{false, `ok := ready; if !ok { t.Skip() }`, setsReady},
		{false, `ok := false; load(&ok); if !ok { t.Skip() }`, ``},
		{false, `if !ready { skip(t) }`, setsReady + `func skip(t *testing.T) { t.Skip() }`},
		{false, `skipUnless(t, ready)`, setsReady + `func skipUnless(t *testing.T, ok bool) { if !ok { t.Skip() } }`},
		{false, `if !isReady() { t.Skip() }`, setsReady + `func isReady() bool { if ready { return true }; return false }`},
		{false, `for _, c := range []row{{skip: !ready}} { if c.skip { t.Skip() } }`, setsReady},
		{false, `if os.Getenv("A") == "" { t.Skip() }`, `func TestQ(t *testing.T) { os.Setenv("A", "1") }`},
		{false, `if os.Getenv("A") == "" { t.Skip() }`, `func TestQ(t *testing.T) { os.Setenv(name(), "1") }`},
		{false, `if !*slow { t.Skip() }`, `var slow = flag.Bool("slow", false, ""); func TestQ(t *testing.T) { *slow = true }`},
		{false, `if len(orders) == 0 { t.Skip() }`, `var orders = map[int]int{}; func TestQ(t *testing.T) { add(orders) }`},
		{false, `if len(orders) == 0 { t.Skip() }`, `var orders = newOrders(); func TestQ(t *testing.T) { add(orders) }`},
		{false, `if _, err := os.Stat("order"); err != nil { t.Skip() }`, ``},
		{false, `onError(func() { t.Skip() })`, ``},
		{false, `unknown.Need(t)`, ``},
		{false, "if testing.Short() { t.Skip() }\nif !ready { t.SkipNow() }\nt.Log() // here", setsReady},
	} {
		body := c.body
		if !strings.Contains(body, "// here") {
			body += " // here"
		}
		pkg, places := parse(t, "func TestA(t *testing.T) {\n"+body+"\n}\n"+c.others)
		if got := pkg.SkipIsFixed([]string{"TestA"}, places); got != c.fixed {
			t.Errorf("fixed is %t for %s\n%s", got, c.body, c.others)
		}
	}
}

func TestSkipInASuitesMethod(t *testing.T) {
	pkg, places := parse(t, `
func TestCart(t *testing.T) { suite.Run(t, new(cart)) }
func (s *cart) TestSlow() {
	if testing.Short() { s.T().Skip() } // here
}
func (s *cart) TestRefund() {
	if s.order == nil { s.T().Skip() } // here
}`)
	if !pkg.SkipIsFixed([]string{"TestCart", "TestSlow"}, places[:1]) {
		t.Error("the skip under -short is in doubt")
	}
	if pkg.SkipIsFixed([]string{"TestCart", "TestRefund"}, places[1:]) {
		t.Error("the skip for want of an order is not in doubt")
	}
}

func TestOnlyLogs(t *testing.T) {
	const helper = `func open(t *testing.T) {
		t.Logf("opened %s", name())
		t.Logf("%v", details())
		t.Fatal(err)
		t.Errorf("opened %s twice", name())
	}`
	for _, c := range []struct {
		logs          bool
		line, message string
	}{
		{true, `t.Log(x)`, "anything"},
		{false, `if ok { t.Log(x) } else { t.Error(x) }`, "anything"},
		{false, `t.Log(check(t))`, "anything"},
		{false, "t.Log(x) // here\nt.Fail()", "anything"},
		{false, "if a { t.Log(x); bad = true } // here\nif bad { t.Fail() }", "anything"},
		{true, "if a { t.Log(x) } // here\nif b { t.Fail() }", "anything"},
		{true, `open(t)`, "opened abc"},
		{false, `open(t)`, "opened abc twice"},
		{false, `open(t)`, "connection refused"},
		{false, `unknown.Open(t)`, "opened abc"},
	} {
		pkg, places := parse(t, "func TestA(t *testing.T) {\n"+c.line+" // here\n}\n"+helper)
		if got := pkg.OnlyLogs(places[0], c.message); got != c.logs {
			t.Errorf("OnlyLogs is %t for %q from %s", got, c.message, c.line)
		}
	}
}

func TestTeardownMayFail(t *testing.T) {
	for body, want := range map[string]bool{
		`os.Exit(m.Run())`: false,
		`if err != nil { log.Fatal(err) }; code := m.Run(); if code != 0 { dump() }; os.Exit(code)`: false,
		`code := m.Run(); if leaked() { code = 1 }; os.Exit(code)`:                                  true,
		`code := m.Run(); mustClose(); os.Exit(code)`:                                               true,
		`defer mustClose(); m.Run()`:                                                                true,
		`unknown.Verify(m)`:                                                                         true,
	} {
		pkg, _ := parse(t, "func TestMain(m *testing.M) {"+body+"}\nfunc mustClose() { log.Fatal() }")
		if got := pkg.TeardownMayFail(); got != want {
			t.Errorf("TeardownMayFail is %t for %s", got, body)
		}
	}
}

func TestDecidesSubtests(t *testing.T) {
	const flaky = `var id int; t.Run("q", func(t *testing.T) { id = 1; all = append(all, id) });`
	const each = `func each(t *testing.T, rows []row) { for range rows { t.Run("b", b) } };`
	for _, c := range []struct {
		decides      bool
		rest, others string
	}{
		{true, `if id != 0 { t.Run("b", b) }`, ``},
		{true, `if id == 0 { return }; t.Run("b", b)`, ``},
		{true, ``, `var all []int; func TestB(t *testing.T) { for range all { t.Run("b", b) } }`},
		{false, `t.Run("b", func(t *testing.T) { if id == 0 { return } }); t.Run("c", c)`, ``},
		{false, `if id == 0 { t.Fatal() }; t.Run("b", b)`, ``},
		{false, `for range cases { t.Run("b", b) }`, `var cases = []row{{in: f()}}`},
		{false, `cases := map[string]row{"a": f()}; for name := range cases { t.Run(name, b) }`, ``},
		{false, `for _, c := range []row{{steps: []int{f()}}} { for range c.steps { t.Run("b", b) } }`, ``},
		{false, `for i := 0; i < 3; i++ { t.Run("b", b) }`, ``},
		{false, `if !t.Run("b", b) { return }; if !t.Run("c", c) { t.FailNow() }`, ``},
		{false, `if err != nil { t.Error(err); return }; t.Run("b", b)`, ``},
		{false, `each(t, rows())`, each + `func rows() []row { return []row{f()} }`},
		{true, `each(t, store.All())`, each},
		{true, `for range store.All() { t.Run("b", b) }`, ``},
		{true, `m := map[int]int{}; add(m); for range m { t.Run("b", b) }`, ``},
		{true, `store.Each(func() { t.Run("b", b) })`, ``},
		{true, `run := func() { t.Run("b", b) }; if store.Any() { run() }`, ``},
		{true, `t.Run("b", b)`, `func b(st *testing.T) { for range store.All() { st.Run("c", c) } }`},
		{true, `if store.Empty() { t.Skip() }; t.Run("b", b)`, ``},
		{true, `if id > 0 { t.Fail() }`, ``},
		{false, `if broken() { t.Fail() }`, ``},
		{true, ``, `var all []int; func TestB(t *testing.T) { ids := sorted(all); for range ids { t.Run("b", b) } }`},
	} {
		pkg, _ := parse(t, "func TestA(t *testing.T) {"+flaky+c.rest+"}\n"+c.others)
		if got := pkg.DecidesSubtests([]string{"TestA", "q"}); got != c.decides {
			t.Errorf("DecidesSubtests is %t before %s%s", got, c.rest, c.others)
		}
	}
}

func TestDecidesLaterRowsOfItsTable(t *testing.T) {
	for loop, want := range map[string]bool{
		`for _, name := range []string{"q", "b"}`:                    false,
		`files, _ := filepath.Glob("*"); for _, name := range files`: false,
		`for name := range store.Pending()`:                          true,
		`for name := next(); name != ""; name = next()`:              true,
	} {
		pkg, _ := parse(t, "func TestA(t *testing.T) {"+loop+"{ t.Run(name, func(t *testing.T) { if f() { return } }) } }")
		if got := pkg.DecidesSubtests([]string{"TestA", "q"}); got != want {
			t.Errorf("DecidesSubtests is %t in %s", got, loop)
		}
	}
}

func TestTestsAreInRunningOrder(t *testing.T) {
	pkg, _ := parse(t, `func Example() {}; func FuzzA() {}; func TestB() {}; func TestA() {}
func TestMain() {}; func Testify() {}`)
	if got, want := pkg.Tests(""), []string{"TestB", "TestA", "FuzzA", "Example"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
