package python

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// noting is Python that prints a line for notes to find.
const noting = `
import os
def note(text):
    os.write(2, ("NOTE %s\n" % (text,)).encode())
`

var notePattern = regexp.MustCompile(`NOTE (.*)`)

// notes returns what a project's code has noted in some output.
func notes(output string) []string {
	var found []string
	for _, match := range notePattern.FindAllStringSubmatch(output, -1) {
		found = append(found, match[1])
	}
	return found
}

// loadedIn is a conftest's way to tell in which process it was loaded, without a call that sickbay would notice.
const loadedIn = "import os\nLOADED_IN = os.readlink('/proc/self')\n"

// notesOrigins is a test that notes the process in which pytest was started, and that in which the conftest was loaded.
const notesOrigins = noting + `
import conftest
def test_origins():
    note([name for name in os.environ if name.startswith("SICKBAY_PROCESS_")])
    note(conftest.LOADED_IN)
`

func pytestProject(t *testing.T, environment string, files map[string]string, options ...string) *project {
	t.Helper()
	pytest := filepath.Join(installed(t, environment), "bin", "pytest")
	return newProject(t, files, slices.Concat([]string{pytest}, options)...)
}

// shared makes three trials, and reports whether the last two shared a start of pytest, and a loading of the conftest.
func (p *project) shared() (start, conftest bool) {
	p.t.Helper()
	p.passes()
	second, third := notes(p.passes()), notes(p.passes())
	return second[0] == third[0], second[1] == third[1]
}

func TestAConftestIsLoadedOnceOnlyIfThatIsSound(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		conftest string
		once     bool
	}{
		"sleeps":            {"import time; time.sleep(0)", true},
		"makes a generator": {"import random; R = random.Random()", false},
		"makes a file":      {"open('made', 'a').close()", false},
		"holds a socket":    {"import socket; S = socket.socket()", false},
		"starts a thread":   {"import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()", false},
		"seeds":             {"import random; random.seed(1)", false},
		"draws":             {"import random; N = random.Random().random()", false},
		"reads the clock":   {"import datetime; NOW = datetime.datetime.now()", false},
		"makes an ID":       {"import uuid; ID = uuid.uuid4()", false},
	} {
		p := pytestProject(t, "venv-older", map[string]string{"conftest.py": loadedIn + c.conftest, "test_a.py": notesOrigins}, "-s")
		if start, conftest := p.shared(); !start || conftest != c.once {
			t.Errorf("a conftest that %s: the start was shared: %t, and the conftest: %t", name, start, conftest)
		}
	}
}

func TestDoubtfulRequestsGetARealStart(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(spec *runner.Spec){
		"fresh":         func(spec *runner.Spec) { spec.Fresh = true },
		"random hashes": func(spec *runner.Spec) { spec.Env = spec.Env.With("PYTHONHASHSEED=random") },
		"a time limit":  func(spec *runner.Spec) { spec.Command = slices.Concat([]string{"timeout", "600"}, spec.Command) },
		"a busy plugin": func(spec *runner.Spec) { spec.Env = spec.Env.With("PYTEST_PLUGINS=busy", "PYTHONPATH="+spec.Repo.Root) },
	} {
		busy := "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()"
		p := pytestProject(t, "venv-older", map[string]string{"conftest.py": loadedIn, "test_a.py": notesOrigins, "busy.py": busy}, "-s")
		change(&p.spec)
		if first, second := notes(p.passes()), notes(p.passes()); first[0] == second[0] {
			t.Errorf("with %s, two trials shared a start", name)
		}
	}
}

func TestAForkIsLikeANewStart(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"site-packages/library.py": "import random\nOWN = random.Random()\n",
		"conftest.py":              "import sys\nsys.path.append('site-packages')\nfrom library import OWN\nprint('printed by the conftest')\n",
		"test_a.py":                "import os\nos.environ['SPOILED'] = '1'\ndef test_spoils(): print('printed by another')\n",
		"test_b.py": noting + `
import atexit, conftest, random, sys
OF_FORKS = ("sickbay_pytest_standby", "sickbay_pytest_shortcuts")
UNFLUSHED = open("unflushed", "a")
atexit.register(UNFLUSHED.write, "x")
def test_looks(request, capfd, tmp_path, tmpdir, tmpdir_factory, cache, caplog, monkeypatch, recwarn, record_property):
    hooks = vars(request.config.pluginmanager.hook)
    with capfd.disabled():
        note((random.random(), conftest.OWN.random()))
        note("SPOILED" in os.environ or "test_a" in sys.modules)
        note(sorted(name for name in os.environ if not name.startswith("SICKBAY_PROCESS_")))
        note(len(os.listdir("/proc/self/fd")))
        note([(name, [i.function.__module__ for i in hooks[name].get_hookimpls() if i.function.__module__ not in OF_FORKS])
              for name in sorted(hooks)])
def test_exits():
    os._exit(7)
`,
	}
	for _, environment := range []string{"venv", "venv-older"} {
		p := pytestProject(t, environment, files, "-p", "no:randomly")
		p.passes("test_a.py::test_spoils")
		first := p.passes("test_b.py::test_looks")
		if died, _ := p.try(t.Context(), "test_b.py::test_exits"); *died.ExitCode != 7 || len(died.Errors) == 0 {
			t.Errorf("a fork that died gave the code %d and the errors %v", *died.ExitCode, died.Errors)
		}
		second := p.passes("test_b.py::test_looks")
		p.spec.Fresh = true
		fresh := p.passes("test_b.py::test_looks")

		for i, drawn := range strings.Fields(notes(first)[0]) {
			if drawn == strings.Fields(notes(second)[0])[i] {
				t.Errorf("two forks drew %s", drawn)
			}
		}
		if written, _ := os.ReadFile(filepath.Join(p.spec.Repo.Root, "unflushed")); string(written) != "xxx" {
			t.Errorf("three processes wrote %q as they ended", written)
		}
		got := strings.Join(notes(second)[1:], "\n")
		if want := strings.Join(notes(fresh)[1:], "\n"); got != want {
			t.Errorf("a fork saw\n%s\nand a new start\n%s", got, want)
		}
		for _, text := range []string{"printed by the conftest", "test session starts"} {
			if strings.Count(second, text) != strings.Count(fresh, text) {
				t.Errorf("a fork printed\n%s\nand a new start\n%s", second, fresh)
			}
		}
	}
}

func TestATrialFindsItsTestAmongOthers(t *testing.T) {
	t.Parallel()
	p := pytestProject(t, "venv-older", map[string]string{
		"conftest.py": "def pytest_itemcollected(item): item.name = item.name.replace('test_old', 'test_new')\n",
		"test_a.py":   "def test_old(): pass\ndef test_b(): pass\nclass TestC:\n def test_b(self): pass\n def test_d(self): 1/0\n",
	})
	p.passes("test_a.py::test_b", "test_a.py::test_new", "test_a.py::TestC::test_b")
	p.spec.Command = append(p.spec.Command, "test_a.py::test_old", "test_a.py::test_b")
	p.passes("test_a.py::test_b")
}

func TestALibraryIsLoadedAheadOnlyForFilesThatImportIt(t *testing.T) {
	t.Parallel()
	packages := filepath.Join(folderWith(t, map[string]string{"site-packages/sympy.py": loadedIn}), "site-packages")
	p := pytestProject(t, "venv-older", map[string]string{
		"test_a.py": noting + "import sympy\ndef test_uses(): note(sympy.LOADED_IN)\n",
		"test_b.py": "import sys\ndef test_lacks(): assert 'sympy' not in sys.modules\n",
	}, "-s")
	p.spec.Env = p.spec.Env.With("PYTHONPATH=" + packages)

	p.passes("test_a.py::test_uses")
	second, third := notes(p.passes("test_a.py::test_uses")), notes(p.passes("test_a.py::test_uses"))
	if !slices.Equal(second, third) {
		t.Errorf("the library was loaded in %s, and again in %s", second, third)
	}
	p.passes("test_b.py::test_lacks")
	p.passes("test_a.py::test_uses")
}

func TestNothingOutlivesAForkedTrial(t *testing.T) {
	t.Parallel()
	p := pytestProject(t, "venv-older", map[string]string{"test_a.py": `
import os, subprocess, time
def test_leaves(escapes=True):
    child = subprocess.Popen(["sleep", "600"], start_new_session=escapes)
    with open("partial", "w") as file:
        file.write("%d %d %d" % (child.pid, os.getpid(), os.getppid()))
    os.rename("partial", "processes")
def test_hangs():
    test_leaves(escapes=False)
    time.sleep(600)
`})
	record := filepath.Join(p.spec.Repo.Root, "processes")
	living := func() (count int) {
		ids, err := os.ReadFile(record)
		check(t, err)
		for id := range strings.FieldsSeq(string(ids)) {
			// A process that is dead, and not yet reaped, has no command line.
			if line, _ := os.ReadFile(filepath.Join("/proc", id, "cmdline")); len(line) > 0 {
				count++
			}
		}
		return count
	}

	p.passes("test_a.py::test_leaves")
	if count := living(); count != 1 {
		t.Errorf("after a trial %d processes live, and not only the one that stands by", count)
	}

	check(t, os.Remove(record))
	ctx, cancel := context.WithCancel(t.Context())
	stopLooking := process.Poll(10*time.Millisecond, func() {
		if _, err := os.Stat(record); err == nil {
			cancel()
		}
	})
	p.try(ctx, "test_a.py::test_hangs")
	stopLooking()
	cancel()
	if count := living(); count != 0 {
		t.Errorf("after a cancelled trial %d processes live", count)
	}

	p.passes("test_a.py::test_leaves")
	check(t, p.runner.Close())
	if count := living(); count != 0 {
		t.Errorf("after Close %d processes live", count)
	}
}
