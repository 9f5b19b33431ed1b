package promisetest

import (
	"maps"
	"strings"
)

// This file holds what Jest, Vitest, Playwright and Mocha have in common.

// A nodeDialect holds the words in which those runners differ.
type nodeDialect struct {
	imports, importLibrary                     string
	suffix                                     string // It ends the name of a test file.
	describe                                   map[GroupKind]string
	test, concurrentTest                       string
	callback                                   string // It opens the function of a test or a per-test hook.
	beforeAll, afterAll, beforeEach, afterEach string
	actions                                    map[Action]string // They add to or replace those of javaScript.
}

var javaScript = language{
	ifThen: "if (%s) { %s }",
	conditions: map[Condition]string{
		onCue:        "process.env.CUES",
		onCueOnce:    "cues.once(SAYS)",
		withState:    "state.has()",
		withoutState: "!state.has()",
		withoutGPU:   "!process.env.GPU",
	},
	actions: map[Action]string{
		asserts:        "expect(SAYS).toBe(1);",
		assertsSoftly:  "expect.soft(SAYS).toBe(1);",
		failsSilently:  "throw '';",
		throws:         "throw new Error(SAYS);",
		throwsUncaught: "setTimeout(() => { throw new Error(SAYS); }); await cues.pause();",
		hangs:          "await new Promise(() => {});",
		exitsZero:      "process.exit(0);",
		exitsNonZero:   "process.exit(1);",
		killsItself:    "process.kill(process.pid, 'SIGKILL');",
		makesState:     "state.make();",
		leavesTimer:    "const t = setInterval(() => { if (state.has()) { clearInterval(t); throw Error(SAYS); } }).unref();",
		wakesTimer:     "state.make(); await cues.pause();",
	},
}

// nodeCues has two kinds of state. That on disk outlasts a worker, but not the runner that started the worker.
const nodeCues = `const fs = require('node:fs');
exports.once = (name) => process.env.CUES && fs.mkdirSync(process.env.CUES + '/' + name, { recursive: true });
exports.pause = () => new Promise((resolve) => setTimeout(resolve, 30));
exports.inMemory = (made = false) => ({ has: () => made, make: () => { made = true; } });
exports.onDisk = (file, path = file + '.' + process.ppid + '.state') =>
  ({ has: () => fs.existsSync(path), make: () => fs.writeFileSync(path, '') });
`

const nodeLibrary = "exports.unused = () => {\n  return 1;\n};\n"

// nodeTeardown returns a function that passes or fails as the suite's teardown should.
func nodeTeardown(p *Project) string {
	if p.SuiteTeardown == fails {
		return "() => { throw new Error(" + quote(faultWords) + "); }"
	}
	return "() => {}"
}

// write writes the test files and what they need.
func (d nodeDialect) write(p *Project, l *Layout) {
	l.Links["node_modules"] = ".tools/node/node_modules"
	l.Files["package.json"] = "{}"
	l.Files["cues.cjs"] = nodeCues
	if p.Threshold != absent {
		l.Files["library.cjs"] = nodeLibrary
	}
	spoken := javaScript
	spoken.actions = maps.Clone(javaScript.actions)
	maps.Copy(spoken.actions, d.actions)
	for _, file := range p.Files {
		s := &source{language: spoken}
		s.line("%s", d.imports)
		if p.Threshold != absent {
			s.line("%s", d.importLibrary)
		}
		if file.Broken {
			s.line("noSuchFunction();")
		}
		d.group(s, file.Root)
		l.Files[d.file(file)] = s.text.String()
	}
}

func (d nodeDialect) file(file *File) string {
	return "test/" + file.Name + d.suffix
}

func (d nodeDialect) group(s *source, group *Group) {
	s.hook(d.beforeAll+"(async function () {", "});", group.BeforeAll)
	s.hook(d.afterAll+"(async function () {", "});", group.AfterAll)
	s.hook(d.beforeEach+"("+d.callback, "});", group.BeforeEach)
	s.hook(d.afterEach+"("+d.callback, "});", group.AfterEach)
	for _, test := range group.Tests {
		declare := d.test
		if test.Disabled {
			declare += ".skip"
		} else if group.Kind == concurrent {
			declare = d.concurrentTest
		}
		s.block(declare+"("+quote(test.Title)+", "+d.callback, "});", func() { s.steps(test.Steps) })
	}
	for _, inner := range group.Groups {
		describe, known := d.describe[inner.Kind]
		if !known {
			describe = d.describe[plain]
		}
		s.block(describe+"("+quote(inner.Title)+", () => {", "});", func() { d.group(s, inner) })
	}
}

func (d nodeDialect) name(e Entry) entryName {
	return entryName{full: strings.Join(e.titles(), " "), last: e.Test.Title, scope: d.file(e.File)}
}
