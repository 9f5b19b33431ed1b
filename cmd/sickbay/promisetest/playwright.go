package promisetest

var playwright = Runner{
	Name:  "playwright",
	Share: 60,
	Needs: []string{"node", ".tools/node/node_modules/.bin/playwright"},
	can: abilities{
		chooseTests: true, skipAtRunTime: true, skipGroups: true, stopGroups: true,
		blameTimers: true, threshold: true, laterStep: true,
	},
	write: writePlaywright,
	name:  playwrightDialect.name,
}

// Playwright starts a new worker after each failure, so its tests keep their state on disk, as they would in a server.
var playwrightDialect = nodeDialect{
	imports: "const { test, expect } = require('@playwright/test');\n" +
		"const cues = require('../cues.cjs'), state = cues.onDisk(__filename);",
	suffix:   ".spec.js",
	describe: map[GroupKind]string{plain: "test.describe", serial: "test.describe.serial"},
	test:     "test", concurrentTest: "test", callback: "async () => {",
	beforeAll: "test.beforeAll", afterAll: "test.afterAll", beforeEach: "test.beforeEach", afterEach: "test.afterEach",
	actions: map[Action]string{skips: "test.skip(true, SAYS);", hangs: "test.setTimeout(1000); await new Promise(() => {});"},
}

func writePlaywright(p *Project, l *Layout) {
	playwrightDialect.write(p, l)
	reporters := "['line']"
	if p.Threshold != absent {
		// Playwright has no thresholds of its own. Tools that add one do it in a reporter.
		l.Files["threshold.js"] = "module.exports = class {\n" +
			"  onEnd() { if (50 < " + coverageWanted(p) + ") return { status: 'failed' }; }\n};\n"
		reporters += ", ['./threshold.js']"
	}
	config := "testDir: 'test', workers: 1, reporter: [" + reporters + "]"
	if p.SuiteTeardown != absent {
		l.Files["teardown.js"] = "module.exports = " + nodeTeardown(p) + ";\n"
		config += ", globalTeardown: './teardown.js'"
	}
	l.Files["playwright.config.js"] = "module.exports = { " + config + " };\n"

	l.Command = []string{"playwright", "test"}
	l.addIf(p.FailFast, "--max-failures=1")
	l.addIf(p.OwnRetries, "--retries=1")
	l.addIf(p.SelectsNothing, "--pass-with-no-tests", "nothing")
	l.chainLaterStep(p, "playwright")
}
