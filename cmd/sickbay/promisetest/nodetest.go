package promisetest

import "strings"

var nodeTest = Runner{
	Name:  "node-test",
	Share: 100,
	Needs: []string{"node", ".tools/node/node_modules/.bin/jest"}, // That is installed only beside a recent Node.
	can: abilities{
		chooseTests: true, repeatTitles: true, skipAtRunTime: true, blameTimers: true, threshold: true,
		laterStep: true,
	},
	write: writeNodeTest,
	name:  nodeTestDialect.nameWithArrows,
}

var nodeTestDialect = nodeDialect{
	imports: "const { describe, it, before, after, beforeEach, afterEach } = require('node:test');\n" +
		"const assert = require('node:assert'), cues = require('../cues.cjs'), state = cues.inMemory();\n" +
		"const atOnce = (title, body) => describe(title, { concurrency: true }, body);",
	importLibrary: "require('../library.cjs');",
	suffix:        ".test.js",
	describe:      map[GroupKind]string{plain: "describe", concurrent: "atOnce"},
	test:          "it", concurrentTest: "it", callback: "async (t) => {",
	beforeAll: "before", afterAll: "after", beforeEach: "beforeEach", afterEach: "afterEach",
	actions: map[Action]string{
		asserts:       "assert.fail(SAYS);",
		assertsSoftly: "await assert.doesNotReject(Promise.reject(new Error(SAYS)));",
		hangs:         "await new Promise((resolve) => setTimeout(resolve, 1500));",
		skips:         "return t.skip(SAYS);",
	},
}

// nameWithArrows is name for a runner whose titles are joined by arrows.
func (d nodeDialect) nameWithArrows(e Entry) entryName {
	name := d.name(e)
	name.full = strings.Join(e.titles(), " › ")
	return name
}

func writeNodeTest(p *Project, l *Layout) {
	nodeTestDialect.write(p, l)
	if p.SuiteTeardown != absent {
		l.Files["global.cjs"] = "exports.globalTeardown = " + nodeTeardown(p) + ";\n"
	}

	l.Command = []string{"node", "--test"}
	l.addIf(p.Threshold != absent, "--experimental-test-coverage", "--test-coverage-lines="+coverageWanted(p))
	l.addIf(p.SuiteTeardown != absent, "--test-global-setup=./global.cjs")
	l.addIf(p.TimeLimit, "--test-timeout=1000")
	l.addIf(p.SelectsNothing, "--test-name-pattern=nothing")
	l.chainLaterStep(p, "node-test")
}
