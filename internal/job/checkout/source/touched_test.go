package source_test

import (
	"os/exec"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout/source"
)

func TestTouched(t *testing.T) {
	const file, before = "tests/test_cart.py", `import pytest
LIMIT = 1

def a():
    assert helper()

@pytest.mark.skip
def b(
    cart,
):
    assert cart

def helper():
    return True

def c():
    assert LIMIT
`
	in := newRepo(t, map[string]string{file: before})
	git := exec.CommandContext(t.Context(), "sh", "-c", "export GIT_CONFIG_GLOBAL=/dev/null; git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm first")
	if git.Dir = in.Root; git.Run() != nil {
		t.Fatal("cannot commit")
	}
	const added = "    assert LIMIT\n\n# New.\n@pytest.mark.slow\ndef d():\n    pass\n"
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"a body":                      {[]string{"assert cart", "assert not cart"}, "b"},
		"a decorator":                 {[]string{"mark.skip", "mark.slow"}, "b"},
		"a decorator that is gone":    {[]string{"@pytest.mark.skip\n", ""}, "b"},
		"a helper below a test":       {[]string{"True", "False"}, "abc"},
		"a new test, with its import": {[]string{"    assert LIMIT\n", added, "import pytest", "import os\nimport pytest"}, "d"},
		"a new test, and a constant":  {[]string{"    assert LIMIT\n", added, "LIMIT = 1", "LIMIT = 2"}, "abcd"},
		"a new test, and the last":    {[]string{"    assert LIMIT\n", "    assert LIMIT\n" + added}, "cd"},
	} {
		after, got := strings.NewReplacer(c.edits...).Replace(before), ""
		write(t, in, map[string]string{file: after})
		var tests []*result.Result
		for _, title := range []string{"a", "b", "c", "d"} {
			if strings.Contains(after, "def "+title+"(") {
				tests = append(tests, test(file+"|"+title))
			}
		}
		touched, err := source.New(in).Touched(t.Context(), "HEAD", tests)
		for _, r := range touched {
			got += r.Title()
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
