package source_test

import (
	"os/exec"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout/source"
)

func TestTestsGoWithARenamedGoModule(t *testing.T) {
	in := newRepo(t, map[string]string{
		"service/go.mod":          "module example.com/shop\n",
		"service/cart/a_test.go":  "package cart\nfunc TestPay(t *testing.T) { pay(t, card) }\n",
		"service/tools/go.mod":    "module example.com/tools\n",
		"service/tools/a_test.go": "package tools\nfunc TestLint(t *testing.T) { lint(t, all) }\n",
	})
	script := "git init -q && git add . && git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm first"
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", `cd "$0" && `+script, in.Root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	write(t, in, map[string]string{"service/go.mod": "module example.com/shop/v2\n"})

	moves := source.New(in).Moves(t.Context(), "HEAD", "")
	if present, _, _ := moves.Follow(result.NewCase(test("example.com/shop/cart|TestPay"))); present.Scope != "example.com/shop/v2/cart" {
		t.Errorf("the module's test is in %s", present.Scope)
	}
	if present, _, moved := moves.Follow(result.NewCase(test("example.com/tools|TestLint"))); moved {
		t.Errorf("the test of a module within it has moved to %s", present.Scope)
	}
}
