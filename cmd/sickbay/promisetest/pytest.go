package promisetest

import (
	"fmt"
	"strings"
	"unicode"
)

var pytest = Runner{
	Name:  "pytest",
	Share: 360,
	Needs: []string{".tools/venv/bin/pytest"},
	can: abilities{
		chooseTests: true, nameAllSets: true, skipAtRunTime: true, skipGroups: true,
		blameTimers: true, threshold: true, laterStep: true,
	},
	write: writePytest,
	name:  pytestName,
}

var python = language{
	ifThen: "if %s: %s",
	conditions: map[Condition]string{
		onCue:        "cues.on()",
		onCueOnce:    "cues.once(SAYS)",
		withState:    "state",
		withoutState: "not state",
		withoutGPU:   `"GPU" not in os.environ`,
	},
	actions: map[Action]string{
		asserts:        "assert False, SAYS",
		assertsSoftly:  "cues.fail_subtest(request, SAYS)",
		failsSilently:  `pytest.fail("", pytrace=False)`,
		throws:         "raise RuntimeError(SAYS)",
		throwsUncaught: "cues.leave_timer(SAYS); cues.wake_timer()",
		hangs:          "threading.Event().wait()",
		exitsZero:      "os._exit(0)",
		exitsNonZero:   "os._exit(1)",
		killsItself:    "os.kill(os.getpid(), 9)",
		skips:          "pytest.skip(SAYS)",
		makesState:     "state.append(1)",
		leavesTimer:    "cues.leave_timer(SAYS)",
		wakesTimer:     "cues.wake_timer()",
	},
}

const pythonCues = `import os, threading
woken, timers = threading.Event(), []
def on(): return "CUES" in os.environ
def once(name):
    if not on() or os.path.exists(marker := os.path.join(os.environ["CUES"], name)): return False
    open(marker, "w").close()
    return True
def fail_subtest(request, words):
    with request.getfixturevalue("subtests").test("inner"): assert False, words
def leave_timer(words):
    def throw():
        woken.wait()
        raise RuntimeError(words)
    timers.append(threading.Thread(target=throw, daemon=True))
    timers[-1].start()
def wake_timer():
    woken.set()
    for timer in timers: timer.join()
`

// pytestTeardowns holds, for each style, a conftest.py that fails when the suite is over unless a condition holds.
var pytestTeardowns = [...]string{
	"import pytest\n@pytest.fixture(scope='session', autouse=True)\ndef database():\n    yield\n    assert %s, 'REAL BUG'\n",
	"def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 0 and not %s: session.exitstatus = 1\n",
	"import atexit, os\natexit.register(lambda: %s or os._exit(1))\n",
}

func writePytest(p *Project, l *Layout) {
	l.Files["cues.py"] = pythonCues
	l.Files["pytest.ini"] = "[pytest]\nfilterwarnings = error::pytest.PytestUnhandledThreadExceptionWarning\n"
	for _, file := range p.Files {
		s := &pytestSource{source: source{language: python}, xunit: p.Style == 1}
		s.line("import os, threading, pytest, cues\nstate = []")
		if file.Broken {
			s.line("import no_such_module")
		}
		if p.Threshold != absent {
			s.line("import library")
		}
		s.group(file.Root)
		l.Files[pytestFile(file)] = s.text.String()
	}
	if p.SuiteTeardown != absent {
		allIsWell := map[Check]string{passes: "True", fails: "False"}[p.SuiteTeardown]
		l.Files["conftest.py"] = fmt.Sprintf(pytestTeardowns[p.Style], allIsWell)
	}
	if p.Threshold != absent {
		l.Files["library.py"] = "def unused():\n    return 1\n"
	}

	l.Command = []string{"pytest", "-q"}
	l.addIf(p.FailFast, "-x")
	l.addIf(p.TimeLimit, "-p", "pytest_timeout", "--timeout=1", "-o", "timeout_func_only=true")
	l.addIf(p.OwnRetries, "-p", "rerunfailures", "--reruns=1")
	l.addIf(p.SelectsNothing, "-k", "nothing")
	l.addIf(p.Threshold != absent, "-p", "pytest_cov", "--cov=library", "--cov-fail-under="+coverageWanted(p))
	l.chainLaterStep(p, "pytest")
}

func pytestFile(file *File) string {
	return "test_" + file.Name + ".py"
}

type pytestSource struct {
	source
	xunit bool // Shared hooks are functions such as setup_class, and not fixtures.
}

// group writes the body of a module or a class.
func (s *pytestSource) group(group *Group) {
	self, scope, owner := "", "module", "module"
	if s.depth > 0 {
		self, scope, owner = "self, ", "class", "cls"
	}
	if s.xunit {
		s.hook(fmt.Sprintf("def setup_%s(%s):", scope, owner), "", group.BeforeAll)
		s.hook(fmt.Sprintf("def teardown_%s(%s):", scope, owner), "", group.AfterAll)
	} else {
		s.fixture(group, scope, group.BeforeAll, group.AfterAll)
	}
	s.fixture(group, "function", group.BeforeEach, group.AfterEach)

	for _, test := range group.Tests {
		if test.Disabled {
			s.line("@pytest.mark.skip(reason=%s)", quote(disabledWords))
		}
		s.block(fmt.Sprintf("def test_%s(%srequest):", identifier(test.Title), self), "", func() { s.body(test) })
	}
	for _, inner := range group.Groups {
		if inner.Kind == parameterSets {
			s.parameterSets(inner, self)
		} else {
			s.block("class Test_"+identifier(inner.Title)+":", "", func() { s.group(inner) })
		}
	}
}

func (s *pytestSource) body(test *Test) {
	s.steps(test.Steps)
	s.line("pass")
}

func (s *pytestSource) fixture(group *Group, scope string, before, after []Step) {
	if len(before)+len(after) == 0 {
		return
	}
	s.line("@pytest.fixture(scope=%s, autouse=True)", quote(scope))
	if s.depth > 0 {
		s.line("@staticmethod")
	}
	s.block(fmt.Sprintf("def %s_of_%s():", scope, identifier(group.Title)), "", func() {
		s.steps(before)
		s.line("yield")
		s.steps(after)
	})
}

func (s *pytestSource) parameterSets(group *Group, self string) {
	s.line(`@pytest.mark.parametrize("case", range(%d), ids=[%s])`, len(group.Tests), quotedTitles(group.Tests))
	s.block(fmt.Sprintf("def test_%s(%srequest, case):", identifier(group.Title), self), "", func() {
		for i, test := range group.Tests {
			s.block(fmt.Sprintf("if case == %d:", i), "", func() { s.body(test) })
		}
	})
}

func pytestName(e Entry) entryName {
	classes := e.Groups
	last := "test_" + identifier(e.Test.Title)
	if e.group().Kind == parameterSets {
		classes = classes[:len(classes)-1]
		last = "test_" + identifier(e.group().Title)
		if !e.AllSets {
			last += "[" + pytestID(e.Test.Title) + "]"
		}
	}
	var path []string
	for _, class := range classes {
		path = append(path, "Test_"+identifier(class.Title))
	}
	return entryName{full: strings.Join(append(path, last), "::"), last: last, scope: pytestFile(e.File)}
}

// pytestID escapes the title of a parameter set as pytest does.
func pytestID(title string) string {
	var id strings.Builder
	for _, r := range title {
		switch {
		case r == '\\':
			id.WriteString(`\\`)
		case r > unicode.MaxLatin1:
			fmt.Fprintf(&id, `\u%04x`, r)
		case r > unicode.MaxASCII:
			fmt.Fprintf(&id, `\x%02x`, r)
		default:
			id.WriteRune(r)
		}
	}
	return id.String()
}
