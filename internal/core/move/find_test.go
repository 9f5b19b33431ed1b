package move_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/move"
	"sickbay/internal/core/outline"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

// change returns a change to a file. A file's unit is its folder, or for Rust the package shop.
func change(oldName, oldText, name, text string) move.FileChange {
	file := func(name, text string) outline.File {
		unit, _, _ := strings.Cut(name, "/")
		if strings.HasSuffix(name, ".rs") {
			unit = "shop"
		}
		return outline.File{Name: name, Text: text, Unit: unit}
	}
	return move.FileChange{Before: file(oldName, oldText), After: file(name, text)}
}

func edit(name, before, after string) move.FileChange { return change(name, before, name, after) }
func add(name, text string) move.FileChange           { return change("", "", name, text) }

// caseOf reads "scope|title|title[params]".
func caseOf(name string) result.Case {
	parts := strings.Split(name, "|")
	c := result.Case{Scope: parts[0], Path: parts[1:]}
	c.Path[len(c.Path)-1], c.Params = result.SplitParams(c.Path[len(c.Path)-1])
	return c
}

func nameOf(c result.Case) string { return c.Scope + "|" + strings.Join(c.Path, "|") + c.Params }

func def(name, body string) string { return fmt.Sprintf("def %s():\n    %s\n", name, body) }

const (
	pays  = "assert pay(cart, card) == receipt"
	ships = "assert ship(order).arrives_by(friday)"
)

var (
	twoTests = def("test_pays", pays) + def("test_ok", "pass")
	jest     = "describe('cart', () => {\n it('pays', async () => { await pay(cart) })\n it('is ok', () => {})\n})"
	goTest   = "package p\nfunc TestPay(t *testing.T) {\n t.Run(\"by card\", func(t *testing.T) { pay(t, card) })\n}\n"
	java     = "package shop;\nclass CartTest {\n @Test void pays() throws Exception { pay(cart); }\n" +
		" @Nested class Empty { @Test void ok() {} }\n}"
	kotlin = "package shop\nclass CartTest {\n @Test fun `pays by card`() = runTest { pay(cart) }\n" +
		" @Test fun ships() =\n  check(ship(order))\n @Nested inner class Empty { @Test fun ok() { weigh(cart, scale, unit) } }\n}"
	csharp = "namespace Shop.Tests;\npublic class CartTests {\n [Theory] public async Task Pays(int n) { await Pay(cart, n); }\n" +
		" [Fact] public void Ships() => Ship(order);\n [Fact] public void Taxes() => Tax(cart);\n" +
		" public class Empty { [Fact] public void Ok() {} }\n}"
	rspec = "RSpec.describe Cart do\n  it 'pays', :slow do\n    expect(cart.pay).to be_paid\n  end\nend\n"
	mini  = "module Shop\n  class CartTest < Minitest::Test\n    def test_pays\n      assert cart.pay\n    end\n  end\nend\n"
	rust  = "#[cfg(test)]\nmod tests {\n #[test]\n fn pays() { assert!(pay(cart)); }\n}"
)

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// findings hold some changes, and what some tests become. "" means that a test does not move.
var findings = map[string]struct {
	changes []move.FileChange
	want    map[string]string
}{
	"a moved file, with parameter sets and inherited tests": {
		[]move.FileChange{change("a.py", twoTests, "b.py", twoTests)},
		map[string]string{"a.py|test_pays[eur]": "b.py|test_pays[eur]", "a.py|test_ok": "b.py|test_ok", "a.py|T|test_x": "b.py|T|test_x"},
	},
	"a moved file with an edit": {
		[]move.FileChange{change("a.py", twoTests, "b.py", with(twoTests, "card", "voucher"))},
		map[string]string{"a.py|test_pays": "b.py|test_pays"},
	},
	"a moved file in which another test has the name": {
		[]move.FileChange{change("a.py", twoTests, "b.py", with(twoTests, pays, ships))},
		map[string]string{"a.py|test_pays": "", "a.py|test_ok": "b.py|test_ok"},
	},
	"a file that became two copies": {
		[]move.FileChange{change("a.py", twoTests, "b.py", twoTests), add("c.py", twoTests)},
		map[string]string{"a.py|test_pays": "", "a.py|test_ok": ""},
	},
	"a file that became two copies, one with a comment": {
		[]move.FileChange{change("a.py", twoTests, "b.py", twoTests), add("c.py", "# a copy\n"+twoTests)},
		map[string]string{"a.py|test_pays": "", "a.py|test_ok": ""},
	},
	"equal files in a folder that moved": {
		[]move.FileChange{change("x/a.py", twoTests, "y/a.py", twoTests), change("x/b.py", twoTests, "y/b.py", twoTests)},
		map[string]string{"x/a.py|test_pays": "y/a.py|test_pays", "x/b.py|test_pays": "y/b.py|test_pays"},
	},
	"a new name, comment and decorator": {
		[]move.FileChange{edit("a.py", twoTests, "@slow\n"+def("test_settles", pays+" # again"))},
		map[string]string{"a.py|test_pays": "a.py|test_settles"},
	},
	"into a class in another file": {
		[]move.FileChange{edit("a.py", twoTests, ""), edit("b.py", "", "class TestB:\n  def test_b(self):\n    "+pays)},
		map[string]string{"a.py|test_pays": "b.py|TestB|test_b", "a.py|test_ok": ""},
	},
	"a like name and other code": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays2", ships))}, map[string]string{"a.py|test_pays": ""},
	},
	"a trivial body": {
		[]move.FileChange{edit("a.py", def("test_a", "assert False, 'later'"), def("test_b", "assert False, 'later'"))},
		map[string]string{"a.py|test_a": ""},
	},
	"two candidates": {
		[]move.FileChange{edit("a.py", twoTests, def("test_x", pays)+def("test_y", pays))}, map[string]string{"a.py|test_pays": ""},
	},
	"two tests with one body": {
		[]move.FileChange{edit("a.py", def("test_x", pays)+def("test_y", pays), def("test_z", pays))},
		map[string]string{"a.py|test_x": "", "a.py|test_y": ""},
	},
	"a copy of a test that remains and grows": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays", pays+"; log(it)")+def("test_copy", pays))},
		map[string]string{"a.py|test_pays": ""},
	},
	"a newcomer under the old name": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays", ships)+def("test_settles", pays))},
		map[string]string{"a.py|test_pays": "a.py|test_settles"},
	},
	"a newcomer under the old name of a test that grew": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays", ships)+def("test_settles", pays+"; log(it)"))},
		map[string]string{"a.py|test_pays": "a.py|test_settles"},
	},
	"a newcomer in the old file of an edited test": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays", ships)), add("b.py", with(twoTests, "card", "voucher"))},
		map[string]string{"a.py|test_pays": "b.py|test_pays"},
	},
	"a newcomer in the old file of two tests with one body": {
		[]move.FileChange{
			edit("a.py", def("test_x", pays)+def("test_y", pays), def("test_x", ships)),
			add("b.py", def("test_x", pays)+def("test_y", pays)),
		},
		map[string]string{"a.py|test_x": "b.py|test_x", "a.py|test_y": "b.py|test_y"},
	},
	"a newcomer in the old file of a trivial test": {
		[]move.FileChange{edit("a.py", twoTests, def("test_ok", ships)), add("b.py", twoTests)},
		map[string]string{"a.py|test_ok": "b.py|test_ok"},
	},
	"a rewritten test beside a new one that is like its old code": {
		[]move.FileChange{edit("a.py", twoTests, def("test_pays", ships)+def("test_gift", with(pays, "card", "gift")))},
		map[string]string{"a.py|test_pays": ""},
	},
	"a rewritten stub beside a new one of its title": {
		[]move.FileChange{edit("a.py", twoTests, with(twoTests, "pass", ships)), add("b.py", def("test_ok", "pass"))},
		map[string]string{"a.py|test_ok": ""},
	},
	"a Kotlin class and a function in backticks": {
		[]move.FileChange{change("CartTest.kt", kotlin, "BagTest.kt", with(kotlin, "CartTest", "BagTest", "by card", "at once"))},
		map[string]string{
			"shop.CartTest|pays by card()": "shop.BagTest|pays at once()", "shop.CartTest|ships": "shop.BagTest|ships",
			"shop.CartTest$Empty|ok": "shop.BagTest$Empty|ok",
		},
	},
	"a Kotlin function without braces that another replaces": {
		[]move.FileChange{change("a/CartTest.kt", kotlin, "b/CartTest.kt", with(kotlin, "shop", "mall", "check(ship(order))", "tax()"))},
		map[string]string{"shop.CartTest|ships": "", "shop.CartTest$Empty|ok": "mall.CartTest$Empty|ok"},
	},
	"a C# namespace and method": {
		[]move.FileChange{edit("CartTests.cs", csharp, with(csharp, "Shop.Tests", "Mall.Tests", "Pays", "Settles"))},
		map[string]string{
			"Shop.Tests.CartTests|Pays(2)":  "Mall.Tests.CartTests|Settles(2)",
			"Shop.Tests.CartTests+Empty|Ok": "Mall.Tests.CartTests+Empty|Ok",
		},
	},
	"C# methods without braces that swap": {
		[]move.FileChange{edit("CartTests.cs", csharp, with(csharp, "Ships", "Taxes", "Taxes", "Ships"))},
		map[string]string{"Shop.Tests.CartTests|Ships": "Shop.Tests.CartTests|Taxes"},
	},
	"a swap": {
		[]move.FileChange{edit("a.py", def("test_a", pays)+def("test_b", ships), def("test_b", pays)+def("test_a", ships))},
		map[string]string{"a.py|test_a": "a.py|test_b", "a.py|test_b": "a.py|test_a"},
	},
	"a file that can no longer be read": {
		[]move.FileChange{edit("a.py", twoTests, twoTests+"'"), add("b.py", twoTests)}, map[string]string{"a.py|test_pays": ""},
	},
	"a renamed describe, reformatted": {
		[]move.FileChange{edit("a.js", jest, with(jest, "'cart'", `"basket"`, "pay(cart)", "pay(\ncart,\n);"))},
		map[string]string{"a.js|cart|pays": "a.js|basket|pays", "a.js|cart|is ok": "a.js|basket|is ok"},
	},
	"a tag taken out along with a fix": {
		[]move.FileChange{edit("a.js", with(jest, "'pays'", "'pays @flaky'"), with(jest, "pay(cart)", "settle()"))},
		map[string]string{"a.js|cart|pays @flaky": "a.js|cart|pays", "a.js|cart|is ok": ""},
	},
	"one tag for another": {
		[]move.FileChange{edit("a.js", with(jest, "ok'", "ok @mobile'"), with(jest, "ok'", "ok @desktop'"))},
		map[string]string{"a.js|cart|is ok @mobile": ""},
	},
	"a Go package": {
		[]move.FileChange{change("x/a_test.go", goTest, "y/a_test.go", goTest)},
		map[string]string{"x|TestPay|by_card": "y|TestPay|by_card", "x|TestPay|#01": "y|TestPay|#01", "x|TestOther": ""},
	},
	"a Go file within its package": {
		[]move.FileChange{change("x/a_test.go", goTest, "x/b_test.go", goTest)}, map[string]string{"x|TestPay": ""},
	},
	"a Go subtest's tag": {
		[]move.FileChange{edit("x/a_test.go", with(goTest, "by card", "by card @flaky"), with(goTest, "t, card", "visa"))},
		map[string]string{"x|TestPay|by_card_@flaky": "x|TestPay|by_card", "x|TestPay": ""},
	},
	"a Java class": {
		[]move.FileChange{change("s/CartTest.java", java, "t/BagTest.java", with(java, "shop", "till", "CartT", "BagT", "(cart)", "(cart, 2)"))},
		map[string]string{"shop.CartTest|pays": "till.BagTest|pays", "shop.CartTest$Empty|ok": "till.BagTest$Empty|ok"},
	},
	"RSpec": {
		[]move.FileChange{edit("a_spec.rb", rspec, with(rspec, "'pays'", "'settles'"))},
		map[string]string{"a_spec.rb|Cart|pays": "a_spec.rb|Cart|settles"},
	},
	"Minitest": {
		[]move.FileChange{edit("a_test.rb", mini, with(mini, "CartTest", "BagTest"))},
		map[string]string{"Shop::CartTest|test_pays": "Shop::BagTest|test_pays"},
	},
	"Rust": {
		[]move.FileChange{change("src/cart.rs", rust, "tests/bag.rs", rust)},
		map[string]string{"shop|cart|tests|pays": "shop::bag|tests|pays"},
	},
}

func TestFind(t *testing.T) {
	for name, c := range findings {
		t.Run(name, func(t *testing.T) {
			moves := move.NewSet(move.Find(c.changes).Moves())
			for old, want := range c.want {
				got := ""
				if present, _, moved := moves.Follow(caseOf(old)); moved {
					got = nameOf(present)
				}
				if got != want {
					t.Errorf("%s became %q, want %q", old, got, want)
				}
			}
		})
	}
}

// However tests with distinct code are dealt among names and files, each is followed to its own code, and back.
func TestATestIsOnlyEverFollowedToItsOwnCode(t *testing.T) {
	var names []string
	for i := range 8 {
		names = append(names, fmt.Sprintf("%c.py|test_%d", 'a'+i%2, i/2))
	}
	fileWith := func(file string, dealt []string) (text string) {
		for code, name := range dealt {
			if title, isHere := strings.CutPrefix(name, file+"|"); isHere {
				text += def(title, fmt.Sprintf("check(thing_%d)", code))
			}
		}
		return text
	}

	rapid.Check(t, func(t *rapid.T) {
		before := rapid.Permutation(names).Draw(t, "before")[:rapid.IntRange(1, 8).Draw(t, "old tests")]
		after := rapid.Permutation(names).Draw(t, "after")[:rapid.IntRange(1, 8).Draw(t, "new tests")]
		moves := move.Find([]move.FileChange{
			edit("a.py", fileWith("a.py", before), fileWith("a.py", after)),
			edit("b.py", fileWith("b.py", before), fileWith("b.py", after)),
		})

		for code, old := range before {
			want := old
			if code < len(after) {
				want = after[code]
			}
			present, by, moved := moves.Follow(caseOf(old))
			if nameOf(present) != want {
				t.Fatalf("%s became %s, want %s", old, nameOf(present), want)
			}
			if !moved {
				continue
			}
			if origin, _ := moves.Origin(present); nameOf(origin) != old {
				t.Fatalf("%s came from %s, want %s", want, nameOf(origin), old)
			}
			if by.NameTaken != slices.Contains(after, old) || by.Displaces != slices.Contains(before, want) {
				t.Fatalf("the move of %s is %+v", old, by)
			}
		}
	})
}

func TestAMovedTestStaysProtected(t *testing.T) {
	protection := &rule.Protection{Paths: []string{"pay/**"}, Days: 1}
	long := &rule.Rule{Selector: rule.Selector{All: true}, ExceptProtected: protection}
	moves := move.Find([]move.FileChange{edit("pay/a.py", twoTests, ""), add("b.py", def("test_pays", pays)+def("test_ships", ships))})
	kept := move.KeepProtection(rule.Snapshot{Rules: []*rule.Rule{long}, Protection: protection}, func() move.Set { return moves })

	for name, want := range map[string]bool{"b.py|test_pays[eur]": false, "b.py|test_ships": true} {
		c := caseOf(name)
		if got := rule.Match(kept.Rules, nil).Covers(c.With(result.Failed)); got != want {
			t.Errorf("the rule covers %s: %v", name, got)
		}
	}
	if len(kept.Warnings) != 1 || protection.Shelters != nil {
		t.Errorf("the warnings are %q, and the manifest's own protection is %+v", kept.Warnings, protection)
	}
}
