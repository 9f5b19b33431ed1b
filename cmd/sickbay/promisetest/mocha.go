package promisetest

var mocha = Runner{
	Name:  "mocha",
	Share: 90,
	Needs: []string{"node", ".tools/node/node_modules/.bin/mocha"},
	can: abilities{
		chooseTests: true, repeatTitles: true, skipAtRunTime: true, skipGroups: true, blameTimers: true,
		laterStep: true,
	},
	write: writeHookedMocha,
	name:  mochaDialect.name,
}

// With its hook turned off, Mocha stands for every runner that sickbay does not know,
// and of which it has only a report and an exit code.
var reports = Runner{
	Name:  "reports",
	Share: 90,
	Needs: mocha.Needs,
	can: abilities{
		repeatTitles: true, skipAtRunTime: true, skipGroups: true, blameTimers: true,
		laterStep: true,
	},
	write: writeUnhookedMocha,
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

func writeHookedMocha(p *Project, l *Layout) {
	writeMocha(p, l)
	l.addIf(p.Style == 2, "--parallel", "--jobs=2")
	l.chainLaterStep(p, "mocha")
}

func writeUnhookedMocha(p *Project, l *Layout) {
	writeMocha(p, l)
	l.chainLaterStep(p, "reports")
	l.Flags = []string{"--runner", "reports", "--report", "mocha.json"}
}

func writeMocha(p *Project, l *Layout) {
	mochaDialect.write(p, l)
	if p.SuiteTeardown != absent {
		l.Files["teardown.js"] = "process.on('exit', " + nodeTeardown(p) + ");\n"
	}
	l.Command = []string{"mocha", "--reporter=json", "--reporter-option=output=mocha.json"}
	l.addIf(p.SuiteTeardown != absent, "--require=./teardown.js")
	l.addIf(p.FailFast, "--bail")
	l.addIf(p.OwnRetries, "--retries=1")
	l.addIf(p.TimeLimit, "--timeout=1000")
	l.addIf(!p.TimeLimit, "--timeout=0")
	l.addIf(p.SelectsNothing, "--grep=nothing")
}
