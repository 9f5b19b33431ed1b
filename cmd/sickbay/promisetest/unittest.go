package promisetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var unittest = Runner{
	Name:  "unittest",
	Share: 200,
	Needs: []string{".tools/venv/bin/coverage"},
	can:   abilities{chooseTests: true, skipAtRunTime: true, skipGroups: true, threshold: true, laterStep: true},
	write: writeUnittest,
	name:  unittestName,
}

// unittestLanguage returns Python as unittest's tests have it.
// An error in a thread fails none of them, and there is no time limit.
func unittestLanguage() language {
	own := python
	own.actions = maps.Clone(python.actions)
	maps.Copy(own.actions, map[Action]string{
		assertsSoftly:  "cues.fail_in_subtest(self, SAYS)",
		failsSilently:  "raise AssertionError",
		throwsUncaught: "raise SystemExit(0)",
		hangs:          "cues.hang_until_alarm()",
		skips:          "raise unittest.SkipTest(SAYS)",
	})
	return own
}

const unittestCues = `import inspect, signal, unittest
def fail_in_subtest(test, words):
    with test.subTest("inner"): assert False, words
def hang_until_alarm():
    signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    while True: pass
def in_source_order(loader, suites, pattern):
    tests = [test for suite in suites for test in suite]
    line = lambda test: inspect.unwrap(getattr(type(test), test._testMethodName)).__code__.co_firstlineno
    return unittest.TestSuite(sorted(tests, key=line))
`

func writeUnittest(p *Project, l *Layout) {
	l.Files["cues.py"] = pythonCues + unittestCues
	for _, file := range p.Files {
		l.Files[pytestFile(file)] = unittestModule(p, file)
	}
	if p.SuiteTeardown == fails {
		l.Files["cues.py"] += "import atexit\natexit.register(os._exit, 1)\n"
	}

	l.Command = []string{"-m", "unittest"}
	if p.Style == 2 {
		l.Files["runtests.py"] = "import sys, unittest\nunittest.main(None, argv=['', 'discover', *sys.argv[1:]])\n"
		l.Command = []string{"runtests.py"}
	}
	l.addIf(p.Style == 1, "--buffer")
	l.addIf(p.FailFast, "--failfast")
	l.addIf(p.SelectsNothing, "-k", "nothing")
	if p.Threshold == absent {
		l.Command = slices.Insert(l.Command, 0, "python")
	} else {
		l.Files["library.py"] = "def unused():\n    return 1\n"
		measured := "coverage run --include=library.py " + shellescape.QuoteCommand(l.Command)
		l.Command = []string{"sh", "-c", measured + " && coverage report --fail-under=" + coverageWanted(p)}
	}
	l.chainLaterStep(p, "unittest")
}

// unittestModule returns a file's source. Classes do not nest, so each group with tests becomes a class of the module.
func unittestModule(p *Project, file *File) string {
	s := &source{language: unittestLanguage()}
	s.line("import os, unittest, cues\nstate = []\nload_tests = cues.in_source_order")
	if file.Broken {
		s.line("import no_such_module")
	}
	if p.Threshold != absent {
		s.line("import library")
	}
	s.hook("def setUpModule():", "", file.Root.BeforeAll)
	s.hook("def tearDownModule():", "", file.Root.AfterAll)

	places := file.places()
	for i, place := range places {
		if place.index() == 0 {
			before, after := places[:i], places[i+len(place.group().Tests):]
			opening := fmt.Sprintf("class %s(unittest.TestCase):", unittestClass(place))
			s.block(opening, "", func() { writeUnittestClass(s, place, before, after) })
		}
	}
	return s.text.String()
}

// writeUnittestClass writes the group of a place, given the file's tests before and after that group's own.
// A shared hook of an outer group goes to the first or the last of the classes in it.
func writeUnittestClass(s *source, place Place, before, after []Place) {
	var setUpClass, tearDownClass, setUp, tearDown []Step
	for _, group := range place.around() {
		setUp = append(setUp, group.BeforeEach...)
		tearDown = slices.Concat(group.AfterEach, tearDown)
	}
	for _, group := range place.Groups {
		isInGroup := func(other Place) bool { return slices.Contains(other.Groups, group) }
		if !slices.ContainsFunc(before, isInGroup) {
			setUpClass = append(setUpClass, group.BeforeAll...)
		}
		if !slices.ContainsFunc(after, isInGroup) {
			tearDownClass = slices.Concat(group.AfterAll, tearDownClass)
		}
	}

	s.hook("@classmethod\n    def setUpClass(cls):", "", setUpClass)
	s.hook("@classmethod\n    def tearDownClass(cls):", "", tearDownClass)
	s.hook("def setUp(self):", "", setUp)
	s.hook("def tearDown(self):", "", tearDown)
	for _, test := range place.group().Tests {
		if test.Disabled {
			s.line("@unittest.skip(%s)", quote(disabledWords))
		}
		s.block(fmt.Sprintf("def test_%s(self):", identifier(test.Title)), "", func() {
			s.steps(test.Steps)
			s.line("pass")
		})
	}
}

func unittestClass(place Place) string {
	words := []string{"Test"}
	for _, group := range place.Groups {
		words = append(words, identifier(group.Title))
	}
	return strings.Join(words, "_")
}

func unittestName(e Entry) entryName {
	last := "test_" + identifier(e.Test.Title)
	return entryName{full: unittestClass(e.Place) + "::" + last, last: last, scope: pytestFile(e.File)}
}
