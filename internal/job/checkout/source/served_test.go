package source_test

import (
	"os/exec"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout/source"
)

func TestServed(t *testing.T) {
	files := map[string]string{
		"shop/cart.py":            "LIMIT = 1\n",
		"tests/api/conftest.py":   "from tests import fixtures\nLIMIT = 1\n",
		"tests/api/test_api.py":   "def api():\n    LIMIT = 1\n",
		"tests/fixtures.py":       "LIMIT = 1\n",
		"tests/helpers.py":        "from .clock import now\nLIMIT = 1\n",
		"tests/clock.py":          "LIMIT = 1\n",
		"tests/data/prices.json":  "LIMIT = 1\n",
		"tests/test_cart.py":      "from shop import cart\nfrom tests.helpers import fill\ndef cart():\n    LIMIT = 1\n",
		"tests/money.py":          "LIMIT = 1\n",
		"tests/api/__init__.py":   "LIMIT = 1\n",
		"web/test/setup.ts":       "LIMIT = 1\n",
		"web/test/unused.ts":      "LIMIT = 1\n",
		"web/vitest.config.ts":    "export default { test: { setupFiles: ['./test/setup.ts'] } }\n",
		"tests/test_prices.py":    "from . import (\n    money as m\n)\ndef prices():\n    open('data/prices.json')\n",
		"web/test-utils/index.js": "LIMIT = 1\n",
		"web/page.test.js":        "import {\n  render,\n} from './test-utils'\ntest('page', render)\n",
		"go.mod":                  "module shop\n",
		"pay/helpers_test.go":     "package pay\n\nfunc newCard() {\n\tLIMIT = 1\n}\n",
		"pay/main_test.go":        "package pay\n\nfunc TestMain(m *testing.M) {\n\tLIMIT = 1\n}\n",
		"pay/card_test.go":        "package pay\n\nfunc TestCard(t *testing.T) {\n\tnewCard()\n}\n",
		"pay/cash_test.go":        "package pay\n\nfunc TestCash(t *testing.T) {\n\tLIMIT = 1\n}\n",
	}
	in := newRepo(t, files)
	const commit = "export GIT_CONFIG_GLOBAL=/dev/null; git init -q && git add -A && " +
		"git -c user.name=a -c user.email=a@example.com commit -qm first"
	git := exec.CommandContext(t.Context(), "sh", "-c", commit)
	git.Dir = in.Root
	if err := git.Run(); err != nil {
		t.Fatal(err)
	}

	tests := []*result.Result{
		test("tests/api/test_api.py|api"), test("tests/test_cart.py|cart"), test("tests/test_prices.py|prices"),
		test("web/page.test.js|page"),
	}
	for _, name := range []string{"TestCard", "TestCash"} {
		tests = append(tests, &result.Result{Test: result.Test{Scope: "shop/pay", Path: []string{name}, Style: result.StyleGo}})
	}

	for file, want := range map[string]string{
		"shop/cart.py":            "",
		"tests/test_cart.py":      "",
		"tests/api/conftest.py":   "api",
		"tests/fixtures.py":       "api",
		"tests/helpers.py":        "cart",
		"tests/clock.py":          "cart",
		"tests/data/prices.json":  "prices",
		"web/test-utils/index.js": "page",
		"tests/money.py":          "prices",
		"tests/api/__init__.py":   "api",
		"web/test/setup.ts":       "page",
		"web/test/unused.ts":      "",
		"pay/helpers_test.go":     "TestCard",
		"pay/main_test.go":        "TestCard TestCash",
		"pay/cash_test.go":        "",
	} {
		write(t, in, map[string]string{file: strings.Replace(files[file], "LIMIT = 1", "LIMIT = 2", 1)})
		served, err := source.New(in).Served(t.Context(), "HEAD", tests)
		write(t, in, map[string]string{file: files[file]})

		var got []string
		for _, r := range tests {
			if served[r] == file {
				got = append(got, r.Title())
			}
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", file, got, err, want)
		}
	}
}
