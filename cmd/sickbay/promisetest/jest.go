package promisetest

var jest = Runner{
	Name:  "jest",
	Share: 100,
	Needs: []string{"node", ".tools/node/node_modules/.bin/jest"},
	can: abilities{
		chooseTests: true, repeatTitles: true, blameTimers: true, threshold: true,
		laterStep: true,
	},
	write: writeJest,
	name:  jestDialect.name,
}

var jestDialect = nodeDialect{
	imports:       "const cues = require('../cues.cjs'), state = cues.inMemory();",
	importLibrary: "require('../library.cjs');",
	suffix:        ".test.js",
	describe:      map[GroupKind]string{plain: "describe"},
	test:          "test", concurrentTest: "test.concurrent", callback: "async () => {",
	beforeAll: "beforeAll", afterAll: "afterAll", beforeEach: "beforeEach", afterEach: "afterEach",
	actions: map[Action]string{assertsSoftly: "await expect(Promise.resolve(SAYS)).resolves.toBe(1);"},
}

func writeJest(p *Project, l *Layout) {
	jestDialect.write(p, l)
	config := "transform: {}"
	if p.Threshold != absent {
		config += ", collectCoverage: true, coverageProvider: 'v8', coverageReporters: ['text-summary']"
		config += ", coverageThreshold: { global: { lines: " + coverageWanted(p) + " } }"
	}
	if p.SuiteTeardown != absent {
		l.Files["teardown.js"] = "module.exports = " + nodeTeardown(p) + ";\n"
		config += ", globalTeardown: './teardown.js'"
	}
	if p.OwnRetries {
		l.Files["retry.js"] = "jest.retryTimes(1);\n"
		config += ", setupFilesAfterEnv: ['./retry.js']"
	}
	l.Files["jest.config.js"] = "module.exports = { " + config + " };\n"

	l.Command = []string{"jest", "--runInBand"}
	l.addIf(p.FailFast, "--bail")
	l.addIf(p.TimeLimit, "--testTimeout=1000")
	l.addIf(p.SelectsNothing, "--passWithNoTests", "nothing")
	l.chainLaterStep(p, "jest")
}
