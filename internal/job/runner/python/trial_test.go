package python

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// underEachRunner runs a test with a command of each runner, and of an older pytest.
func underEachRunner(t *testing.T, test func(t *testing.T, command ...string)) {
	t.Helper()
	t.Parallel()
	for name, words := range map[string][]string{
		"pytest":       {"venv", "-m", "pytest", "-p", "no:randomly"},
		"older pytest": {"venv-older", "-m", "pytest", "-p", "no:randomly"},
		"unittest":     {"venv", "-m", "unittest"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, slices.Concat([]string{pythonOf(t, words[0])}, words[1:])...)
		})
	}
}

func pythonOf(t *testing.T, environment string) string {
	t.Helper()
	return filepath.Join(installed(t, environment), "bin", "python")
}

func filesOf(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	check(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// soundly makes a trial in which only tests may fail.
func (p *project) soundly(trial runner.Trial, names ...string) runner.TrialResult {
	p.t.Helper()
	shown, output := p.tryWith(p.t.Context(), trial, names...)
	if len(shown.Results) == 0 || len(shown.Errors)+len(shown.Unrecorded) > 0 {
		p.t.Fatalf("got %d results and the errors %v %v\n%s", len(shown.Results), shown.Errors, shown.Unrecorded, output)
	}
	return shown
}

func wantLines(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got the lines with +, and want those with -:\n%s", cmp.Diff(want, got))
	}
}

func TestEachRoundIsAfresh(t *testing.T) {
	underEachRunner(t, func(t *testing.T, command ...string) {
		shown := newProject(t, filesOf(t, "rounds"), command...).soundly(runner.Trial{Rounds: 3})
		if len(shown.Results) < 4 {
			t.Errorf("only %d tests ran", len(shown.Results))
		}
		for _, r := range shown.Results {
			want := []result.Outcome{result.Passed, result.Passed, result.Passed}
			if strings.Contains(r.Name(), "second") {
				want[1] = result.Failed
			}
			if !slices.EqualFunc(r.Attempts, want, func(a result.Attempt, o result.Outcome) bool { return a.Outcome == o }) {
				t.Errorf("%s: got %+v, want %v", r.Name(), r.Attempts, want)
			}
		}
	})
}

// plantedLeaks returns the states that the comments of a file say are leaked, and each with its line.
func plantedLeaks(source string) (states []triage.SharedState, sites []string) {
	for i, line := range strings.Split(source, "\n") {
		for _, leak := range strings.Split(line, "  # leaks ")[1:] {
			kind, name, _ := strings.Cut(leak, " ")
			states = append(states, triage.SharedState{Kind: triage.StateKind(kind), Name: name})
			sites = append(sites, fmt.Sprintf("%s test_leaks.py:%d", leak, i+1))
		}
	}
	slices.Sort(sites)
	return states, sites
}

func TestEachLeakIsNamedAndUndone(t *testing.T) {
	underEachRunner(t, func(t *testing.T, command ...string) {
		files := filesOf(t, "leaks")
		states, want := plantedLeaks(files["test_leaks.py"])
		shown := newProject(t, files, command...).soundly(runner.Trial{Watch: true, Undo: states})

		var got []string
		for _, change := range shown.Changes {
			got = append(got, fmt.Sprintf("%s %s %s:%d", change.Kind, change.Name, change.File, change.Line))
		}
		slices.Sort(got)
		wantLines(t, got, want)
		for _, r := range shown.Results {
			if r.Outcome != result.Passed {
				t.Errorf("%s: %+v", r.Name(), r.Attempts)
			}
		}
	})
}

const drawingTests = `
import random, unittest

AT_IMPORT = random.random()

class Dice(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        random.random()

    def test_a(self):
        self.fail(random.random())

    def test_b(self):
        self.fail(random.random())

    def test_import(self):
        self.fail(AT_IMPORT)

    def test_own_generator(self):
        self.fail(random.Random().random())
`

// draws returns what each round of each of drawingTests has drawn.
func (p *project) draws(rounds, seed int) map[string][]string {
	p.t.Helper()
	trial := runner.Trial{Rounds: rounds}
	if seed != 0 {
		trial.Seeds = triage.Seeds{triage.RandomSeed: seed}
	}
	drawn := map[string][]string{}
	for _, r := range p.soundly(trial).Results {
		for _, attempt := range r.Attempts {
			drawn[r.Path[1]] = append(drawn[r.Path[1]], attempt.Failures[0].Message)
		}
	}
	return drawn
}

func TestARoundReplaysByItsSeed(t *testing.T) {
	replays := func(t *testing.T, command ...string) {
		p := newProject(t, map[string]string{"test_dice.py": drawingTests}, command...)
		search, replay := p.draws(2, 100), p.draws(1, 101)
		for _, name := range []string{"test_a", "test_b", "test_own_generator"} {
			if search[name][1] != replay[name][0] || search[name][0] == search[name][1] {
				t.Errorf("%s: the search drew %v, and the replay %v", name, search[name], replay[name])
			}
		}
		if replay["test_a"][0] == replay["test_b"][0] {
			t.Errorf("two tests drew the same: %v", replay)
		}
		if search["test_import"][0] == replay["test_import"][0] {
			t.Errorf("two seeds drew the same at import: %v", replay)
		}
		wantLines(t, p.draws(1, 101)["test_import"], replay["test_import"])
	}
	t.Parallel()
	t.Run("pytest", func(t *testing.T) { replays(t, pythonOf(t, "venv-older"), "-m", "pytest", "-p", "no:randomly") })
	t.Run("pytest-randomly", func(t *testing.T) { replays(t, pythonOf(t, "venv"), "-m", "pytest") })
	t.Run("unittest", func(t *testing.T) { replays(t, pythonOf(t, "venv"), "-m", "unittest") })
}

func TestUnseededRoundsDifferUnderPytestRandomly(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"test_dice.py": drawingTests}, pythonOf(t, "venv-older"), "-m", "pytest")
	if drawn := p.draws(2, 0)["test_a"]; drawn[0] == drawn[1] {
		t.Errorf("both rounds drew %s", drawn[0])
	}
}

const creatingTests = `
import os, tempfile, unittest

class Files(unittest.TestCase):
    def test_creates(self):
        outside = os.environ["OUTSIDE"]
        os.makedirs(outside + "/new/inner")
        os.mkdir(outside + "/.cache")
        os.mkdir(os.path.expanduser("~/linked/state"))
        os.rename(outside + "/moved", outside + "/renamed")
        for path in (outside + "/old", os.environ["LOG"], "here", tempfile.gettempdir() + "/x", os.path.expanduser("~/x")):
            open(path, "w").close()

    def test_puts_back(self):
        outside = os.environ["OUTSIDE"]
        os.remove(outside + "/removed")
        open(outside + "/removed", "w").close()
        os.system("rm $OUTSIDE/unseen")
        open(outside + "/unseen", "w").close()
`

func TestOnlyNewFilesOutsideAreReportedAsCreated(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"test_files.py": creatingTests}, pythonOf(t, "venv"), "-m", "unittest")
	outside := folderWith(t, map[string]string{"old": "", "moved": "the user's", "removed": "", "unseen": ""})
	home := t.TempDir()
	if err := os.Symlink(t.TempDir(), home+"/linked"); err != nil {
		t.Fatal(err)
	}
	p.spec.Env = p.spec.Env.With("OUTSIDE="+outside, "LOG="+outside+"/log", "HOME="+home)
	shown := p.soundly(runner.Trial{Watch: true, Undo: []triage.SharedState{{Kind: triage.File, Name: outside + "/renamed"}}})
	wantLines(t, shown.Created, []string{outside + "/new", home + "/linked/state"})
	if _, err := os.Stat(outside + "/renamed"); err != nil {
		t.Errorf("a file that the test only moved was removed: %v", err)
	}
}

func TestTheHashSeedIsOfferedOnlyIfItTakesEffect(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"test_dice.py": drawingTests}, pythonOf(t, "venv"), "-m", "unittest")
	for seed, want := range map[int]bool{1: true, 2: false} { // The project's environment has the first.
		levers := p.soundly(runner.Trial{Seeds: triage.Seeds{triage.HashSeed: seed}}).Levers
		if slices.Contains(levers, triage.HashSeed) != want {
			t.Errorf("seed %d: got the levers %v", seed, levers)
		}
	}
}

func TestTestsRunInTheOrderGiven(t *testing.T) {
	underEachRunner(t, func(t *testing.T, command ...string) {
		want := []string{"test_b.py::Dice::test_b", "test_a.py::Dice::test_a", "test_b.py::Dice::test_a"}
		p := newProject(t, map[string]string{"test_a.py": drawingTests, "test_b.py": drawingTests}, command...)
		var got []string
		for _, r := range p.soundly(runner.Trial{}, want...).Orderings[0].Order[""] {
			got = append(got, r.Scope+"::"+r.Name())
		}
		wantLines(t, got, want)
	})
}

const sharingTests = `
import os, pytest

@pytest.fixture(scope="module")
def basket():
    os.environ["OPEN"] = "1"
    yield []
    del os.environ["OPEN"]

def test_fills(basket):
    basket.append("hat")

def test_looks(basket):
    pass
`

func changesOf(shown runner.TrialResult) []string {
	var changes []string
	for _, change := range shown.Changes {
		changes = append(changes, fmt.Sprint(change.By.Scope, change.By.Path, " ", change.Name, " ", change.Line))
	}
	return changes
}

func TestSharedFixturesAndImportsAreWatched(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"shop.py":   "MODE = {}",
		"test_a.py": sharingTests,
		"test_b.py": "import shop\nshop.MODE['unit'] = 'inch'\n",
		"test_c.py": sharingTests + "def test_stands_by():\n    pass\n",
	}, pythonOf(t, "venv"), "-m", "pytest")

	wantLines(t, changesOf(p.soundly(runner.Trial{Watch: true})), []string{
		"test_b.py[] shop.MODE 0",
		"test_a.py[test_fills] test_a.basket 11",
		"test_c.py[test_fills] test_c.basket 11",
		"test_c.py[test_looks] OPEN 6", // It is still set for a test that has not asked for it.
	})
}

const djangoTests = `
from django.conf import settings
from django.test import SimpleTestCase

class A(SimpleTestCase):
    def test_leaks(self):
        self.assertFalse(settings.SHOP_IS_OPEN)
        settings.SHOP_IS_OPEN = True
        self.assertTrue(settings.SHOP_IS_OPEN and settings.TIME_ZONE)

class B(SimpleTestCase):
    def test_passes(self):
        pass
`

// wantUndoneInRounds checks that a test leaks some state in each of two rounds, and passes in both once that is undone.
func (p *project) wantUndoneInRounds(state, change string) {
	p.t.Helper()
	undo := []triage.SharedState{{Kind: triage.Global, Name: state}}
	shown := p.soundly(runner.Trial{Workers: 2, Rounds: 2, Watch: true, Undo: undo})
	wantLines(p.t, changesOf(shown), []string{change, change})
	for _, r := range shown.Results {
		if len(r.Attempts) != 2 || r.Outcome != result.Passed {
			p.t.Errorf("%s: %+v", r.Name(), r.Attempts)
		}
	}
}

func TestWorkersFollowTheTrial(t *testing.T) {
	t.Parallel()
	t.Run("Django", func(t *testing.T) {
		files := map[string]string{"tests.py": djangoTests, "ci.py": "SHOP_IS_OPEN = False\n"}
		p := newProject(t, files, pythonOf(t, "venv-python-tools"), "-m", "django", "test", "--settings=ci")
		p.wantUndoneInRounds("django.conf.settings.SHOP_IS_OPEN", "tests.py[A test_leaks] django.conf.settings.SHOP_IS_OPEN 8")
	})
	t.Run("pytest-xdist", func(t *testing.T) {
		files := map[string]string{"test_a.py": "SEEN = []\ndef test_leaks():\n    assert not SEEN\n    SEEN.append(1)\n"}
		p := newProject(t, files, pythonOf(t, "venv"), "-m", "pytest")
		p.wantUndoneInRounds("test_a.SEEN", "test_a.py[test_leaks] test_a.SEEN 4")
	})
}
