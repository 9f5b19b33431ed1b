package promisetest

import (
	"fmt"
	"slices"
	"strings"
)

var goAbilities = abilities{
	chooseTests: true, nameAllSets: true, repeatTitles: true, skipAtRunTime: true,
	skipGroups: true, stopGroups: true, slashesNest: true, dieOfThrow: true,
	blameTimers: true, threshold: true, laterStep: true,
}

var goTest = Runner{
	Name:  "go",
	Share: 240,
	Needs: []string{"go"},
	can:   goAbilities,
	name:  goName,
	write: func(p *Project, l *Layout) {
		l.Command = []string{"go", "test"}
		writeGo(p, l)
		l.Command = append(l.Command, "./...")
		l.chainLaterStep(p, "go")
	},
}

var gotestsum = Runner{
	Name:  "gotestsum",
	Share: 40,
	Needs: []string{"go", ".tools/bin/gotestsum"},
	can:   goAbilities,
	name:  goName,
	write: func(p *Project, l *Layout) {
		l.Command = []string{"gotestsum", "--packages=./..."}
		l.addIf(p.OwnRetries, "--rerun-fails=1")
		l.Command = append(l.Command, "--")
		writeGo(p, l)
		l.chainLaterStep(p, "gotestsum")
	},
}

var goInTest = language{
	ifThen: "if %s { %s }",
	conditions: map[Condition]string{
		onCue:        "cued()",
		onCueOnce:    "once(SAYS)",
		withState:    "state",
		withoutState: "!state",
		withoutGPU:   "!hasGPU()",
	},
	actions: map[Action]string{
		asserts:        "t.Fatal(SAYS)",
		assertsSoftly:  "t.Error(SAYS)",
		failsSilently:  "t.Fail()",
		throws:         "panic(SAYS)",
		throwsUncaught: "go func() { panic(SAYS) }(); select {}",
		hangs:          "select {}",
		exitsZero:      "exit(0)",
		exitsNonZero:   "exit(1)",
		killsItself:    "kill()",
		skips:          "t.Skip(SAYS)",
		makesState:     "state = true",
		leavesTimer:    "timer = make(chan bool); go func() { <-timer; panic(SAYS) }()",
		wakesTimer:     "if timer != nil { close(timer); select {} }",
	},
}

var goInTestMain = language{
	ifThen:     goInTest.ifThen,
	conditions: goInTest.conditions,
	actions: map[Action]string{
		asserts:       `println("error:", SAYS); exit(1)`,
		failsSilently: "exit(1)",
		throws:        "panic(SAYS)",
		exitsNonZero:  "exit(3)",
	},
}

const goCues = `
import ("os"; "syscall")
var state bool
var timer chan bool
func cued() bool { return os.Getenv("CUES") != "" }
func once(name string) bool { return cued() && os.Mkdir(os.Getenv("CUES")+"/"+name, 0o700) == nil }
func hasGPU() bool { return os.Getenv("GPU") != "" }
func exit(code int) { syscall.Exit(code) }
func kill() { syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} }
`

// writeGo writes a package for each file, and adds the flags of go test to the command.
func writeGo(p *Project, l *Layout) {
	l.Files["go.mod"] = "module shop\n\ngo 1.26\n"
	for i, file := range p.Files {
		s := &goSource{source: source{language: goInTestMain}, style: p.Style}
		s.line("package %s\nimport \"testing\"", file.Name)
		if file.Broken {
			s.line("var _ = undefined")
		}
		var checks []Check
		if i == 0 {
			checks = []Check{p.Threshold, p.SuiteTeardown}
		}
		s.testMain(file.Root, checks)
		s.language = goInTest
		s.members(file.Root, nil)
		l.Files[file.Name+"/shop_test.go"] = s.text.String()
		l.Files[file.Name+"/cues_test.go"] = "package " + file.Name + goCues
	}
	l.Command = append(l.Command, "-count=1", "-vet=off")
	l.addIf(p.FailFast, "-failfast")
	l.addIf(p.TimeLimit, "-timeout=1s")
	l.addIf(p.SelectsNothing, "-run=Nothing")
}

type goSource struct {
	source
	style int
}

// testMain writes the package's shared hooks, and checks that, like most of their kind, are made only after the tests passed.
func (s *goSource) testMain(root *Group, checks []Check) {
	checked := slices.Contains(checks, passes) || slices.Contains(checks, fails)
	if !checked && len(root.BeforeAll)+len(root.AfterAll) == 0 {
		return
	}
	s.block("func TestMain(m *testing.M) {", "}", func() {
		s.steps(root.BeforeAll)
		s.line("code := m.Run()")
		s.steps(root.AfterAll)
		if slices.Contains(checks, fails) {
			s.line(`if code == 0 { println("below the threshold"); code = 1 }`)
		}
		s.line("exit(code)")
	})
}

// members writes a group's tests and groups: as functions at the top level, and else as subtests.
// Go has no per-test hooks, so each test repeats those of the groups around it.
func (s *goSource) members(group *Group, outer []*Group) {
	around := append(slices.Clone(outer), group)
	member := func(title string, body func()) {
		switch {
		case len(outer) == 0:
			s.block("func Test_"+identifier(title)+"(t *testing.T) {", "}", body)
		case group.Kind == serial:
			s.block("if !t.Run("+quote(title)+", func(t *testing.T) {", "}) { return }", body)
		default:
			s.block("t.Run("+quote(title)+", func(t *testing.T) {", "})", body)
		}
	}
	for _, test := range group.Tests {
		member(test.Title, func() { s.test(test, around) })
	}
	for _, inner := range group.Groups {
		member(inner.Title, func() { s.parent(inner, around) })
	}
}

func (s *goSource) parent(group *Group, outer []*Group) {
	if group.Kind == parameterSets {
		s.table(group, outer)
		return
	}
	s.steps(group.BeforeAll)
	switch s.style {
	case 0:
		s.members(group, outer)
		s.steps(group.AfterAll)
	case 1:
		s.hook("defer func() {", "}()", group.AfterAll)
		s.members(group, outer)
	default:
		s.hook("t.Cleanup(func() {", "})", group.AfterAll)
		s.members(group, outer)
	}
}

func (s *goSource) table(group *Group, outer []*Group) {
	s.block("for i, name := range []string{"+quotedTitles(group.Tests)+"} {", "}", func() {
		s.block("t.Run(name, func(t *testing.T) {", "})", func() {
			for i, test := range group.Tests {
				s.block(fmt.Sprintf("if i == %d {", i), "}", func() { s.test(test, outer) })
			}
		})
	})
}

func (s *goSource) test(test *Test, around []*Group) {
	if test.Disabled {
		s.line("t.Skip(%s)", quote(disabledWords))
		return
	}
	if around[len(around)-1].Kind == concurrent {
		s.line("t.Parallel()")
	}
	for _, group := range around {
		s.steps(group.BeforeEach)
		s.hook("t.Cleanup(func() {", "})", group.AfterEach)
	}
	s.steps(test.Steps)
}

func goName(e Entry) entryName {
	path := e.titles()
	path[0] = "Test_" + identifier(path[0])
	for i := range path {
		path[i] = strings.ReplaceAll(path[i], " ", "_")
	}
	repeats := slices.ContainsFunc(e.group().Tests[:e.index()], func(t *Test) bool { return t.Title == e.Test.Title })
	if repeats {
		path[len(path)-1] += "#01"
	}
	if e.AllSets {
		path = path[:len(path)-1]
	}
	return entryName{full: strings.Join(path, "/"), last: path[len(path)-1], scope: "shop/" + e.File.Name}
}
