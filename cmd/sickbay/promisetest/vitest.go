package promisetest

var vitest = Runner{
	Name:  "vitest",
	Share: 80,
	Needs: []string{"node", ".tools/node/node_modules/.bin/vitest"},
	can: abilities{
		chooseTests: true, repeatTitles: true, skipAtRunTime: true, blameTimers: true,
		threshold: true, laterStep: true,
	},
	write: writeVitest,
	name:  vitestDialect.name,
}

var vitestDialect = nodeDialect{
	imports: "import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';\n" +
		"import cues from '../cues.cjs';\nconst state = cues.inMemory();",
	importLibrary: "import '../library.cjs';",
	suffix:        ".test.mjs",
	describe:      map[GroupKind]string{plain: "describe"},
	test:          "test", concurrentTest: "test.concurrent", callback: "async ({ expect, skip }) => {",
	beforeAll: "beforeAll", afterAll: "afterAll", beforeEach: "beforeEach", afterEach: "afterEach",
	actions: map[Action]string{skips: "skip(SAYS);"},
}

func writeVitest(p *Project, l *Layout) {
	vitestDialect.write(p, l)
	config := "cache: false, maxWorkers: 1, testTimeout: 60000, hookTimeout: 60000"
	if p.Style == 1 {
		config += ", pool: 'threads'"
	}
	if p.Threshold != absent {
		config += ", coverage: { enabled: true, reporter: ['text-summary'], thresholds: { lines: " + coverageWanted(p) + " } }"
	}
	if p.SuiteTeardown != absent {
		l.Files["teardown.mjs"] = "export const teardown = " + nodeTeardown(p) + ";\n"
		config += ", globalSetup: './teardown.mjs'"
	}
	l.Files["vitest.config.mjs"] = "export default { cacheDir: '.vite', test: { " + config + " } };\n"

	// The native loader writes no bundled config into node_modules, which all projects share.
	l.Command = []string{"vitest", "run", "--configLoader=native"}
	l.addIf(p.FailFast, "--bail=1")
	l.addIf(p.OwnRetries, "--retry=1")
	l.addIf(p.TimeLimit, "--testTimeout=1000")
	l.addIf(p.SelectsNothing, "--passWithNoTests", "nothing")
	l.chainLaterStep(p, "vitest")
}
