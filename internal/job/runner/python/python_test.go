package python

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
)

func TestPythonIsShimmedOnlyWhereAScriptNeedsIt(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"Makefile":        "test:\n\t./scripts/check\n",
		"scripts/check":   "PYTHONPATH=src python3.12 -m pytest && make test\n",
		"plain/Makefile":  "test:\n\tpython -m pytest\n",
		"native/Makefile": "test:\n\tcmake -B build\n\tPYTHONPATH=build python -m pytest\n",
		"beside.sh":       "PYTHONPATH=src $(dirname $(which python))/pytest\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for command, want := range map[string]string{
		"make test":                     "python python3 python3.12",
		"sh -c PYTHONPATH=src python x": "python python3",
		"make -C plain":                 "",
		"make -C native":                "",
		"sh beside.sh":                  "",
		"go test ./...":                 "",
	} {
		a := arming.Arming{Repo: checkout.Repo{Dir: dir}, Command: strings.Fields(command)}
		got := strings.Join(interpretersToShim(a.Scripts()), " ")
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestReproduceRoundsAndSeeds(t *testing.T) {
	const packages = "/lib/python3.12/site-packages/"
	dir := folderWith(t, map[string]string{
		"t.py": "class Plain:\n    pass\nclass Case(TestCase):\n    def test_ab(self): pass\n",
		"bare" + packages + "pytest-9.0.dist-info/RECORD":          "",
		"full" + packages + "pytest-9.0.dist-info/RECORD":          "",
		"full" + packages + "pytest_repeat-1.0.dist-info/RECORD":   "",
		"full" + packages + "pytest_randomly-5.0.dist-info/RECORD": "",
	})
	for _, c := range []struct {
		command, test string
		rounds, seed  int
		want          string
	}{
		{"bare/bin/pytest", "test_a", 2, 0, "bare/bin/pytest --keep-duplicates t.py t.py -k test_a and not test_ab"},
		{"bare/bin/pytest", "test_a", 500, 0, ""},
		{"bare/bin/pytest", "t.total", 2, 0, ""},
		{"bare/bin/pytest", "test_a", 1, 7, ""},
		{"full/bin/pytest", "Plain::test_a", 500, 0, "full/bin/pytest --count=500 t.py::Plain::test_a"},
		{"full/bin/pytest", "Case::test_a", 500, 0, ""},
		{"full/bin/pytest", "test_a", 1, 7, "full/bin/pytest --randomly-seed=7 t.py::test_a"},
		{"full/bin/pytest", "test_a", 2, 7, ""},
		{"full/bin/pytest -p no:randomly", "test_a", 1, 7, ""},
		{"full/bin/pytest --randomly-dont-reset-seed", "test_a", 1, 7, ""},
		{"python -m unittest", "Case::test_a", 2, 0, "python -m unittest t.Case.test_a t.Case.test_a"},
		{"python -m unittest", "Case::test_a", 1, 7, ""},
		{"python manage.py test", "Case::test_a", 2, 0, ""},
	} {
		trial := runner.Trial{
			Spec:   runner.Spec{Command: strings.Fields(c.command), Repo: checkout.Repo{Dir: dir, Root: dir}},
			Only:   []*result.Result{{Test: result.Test{Scope: "t.py", Path: strings.Split(c.test, "::")}}},
			Rounds: c.rounds,
			Seeds:  triage.Seeds{triage.RandomSeed: c.seed},
		}
		reproduce := reproduceUnittest
		if strings.Contains(c.command, pytestName) {
			reproduce = reproducePytest
		}
		if got := strings.Join(reproduce(trial), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestReproduceUnittest(t *testing.T) {
	const name = "shop.tests.Cart.test_adds"
	dir := t.TempDir()
	test := &result.Result{Test: result.Test{Scope: "shop/tests/__init__.py", Path: []string{"Cart", "test_adds"}}}
	for command, want := range map[string]string{
		"uv run python -m unittest discover -s shop":                        "uv run python -m unittest " + name,
		"python manage.py test --keepdb shop --parallel 4 --settings ci.db": "python manage.py test --settings ci.db --keepdb " + name,
		"python runtests.py": "",
		"make test":          "",
	} {
		spec := runner.Spec{Command: strings.Fields(command), Repo: checkout.Repo{Dir: dir, Root: dir}}
		got := strings.Join(reproduceUnittest(runner.Trial{Spec: spec, Only: []*result.Result{test}}), " ")
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
