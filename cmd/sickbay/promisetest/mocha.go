package promisetest

// Mocha stands for every runner that sickbay does not know, and of which it has only a report and an exit code.
var mocha = Runner{
	Name:  "mocha",
	Share: 180,
	Needs: []string{"node", ".tools/node/node_modules/.bin/mocha"},
	can: abilities{
		repeatTitles: true, skipAtRunTime: true, skipGroups: true, blameTimers: true,
		laterStep: true,
	},
	write: writeMocha,
	name:  mochaDialect.name,
}

var mochaDialect = nodeDialect{
	imports:  "const assert = require('node:assert'), cues = require('../cues.cjs'), state = cues.inMemory();",
	suffix:   ".test.js",
	describe: map[GroupKind]string{plain: "describe"},
	test:     "it", concurrentTest: "it", callback: "async function () {",
	beforeAll: "before", afterAll: "after", beforeEach: "beforeEach", afterEach: "afterEach",
	actions: map[Action]string{asserts: "assert.fail(SAYS);", assertsSoftly: "assert.equal(SAYS, 1);", skips: "this.skip();"},
}

func writeMocha(p *Project, l *Layout) {
	mochaDialect.write(p, l)
	if p.SuiteTeardown != absent {
		l.Files["teardown.js"] = "process.on('exit', " + nodeTeardown(p) + ");\n"
	}
	l.Flags = []string{"--report", "mocha.json"}
	l.Command = []string{"mocha", "--reporter=json", "--reporter-option=output=mocha.json"}
	l.addIf(p.SuiteTeardown != absent, "--require=./teardown.js")
	l.addIf(p.FailFast, "--bail")
	l.addIf(p.OwnRetries, "--retries=1")
	l.addIf(p.TimeLimit, "--timeout=1000")
	l.addIf(!p.TimeLimit, "--timeout=0")
	l.addIf(p.SelectsNothing, "--grep=nothing")
	l.chainLaterStep(p, "reports")
}
