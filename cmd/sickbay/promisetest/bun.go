package promisetest

var bun = Runner{
	Name:  "bun",
	Share: 100,
	Needs: []string{"node", ".tools/node/node_modules/.bin/bun"},
	can: abilities{
		chooseTests: true, repeatTitles: true, blameTimers: true, threshold: true,
		laterStep: true,
	},
	write: writeBun,
	name:  bunDialect.nameWithArrows,
}

// Bun has Jest's globals, so the same source serves both.
var bunDialect = jestDialect

func writeBun(p *Project, l *Layout) {
	bunDialect.write(p, l)
	config := "[test]\n"
	if p.Threshold != absent {
		// Bun holds each file to the threshold, so only the library is measured.
		config += "coverage = true\ncoveragePathIgnorePatterns = ['cues.cjs', 'teardown.js']\n"
		config += "coverageThreshold = { functions = 0.0, lines = " + coverageWanted(p) + "e-2 }\n"
	}
	if p.SuiteTeardown != absent {
		l.Files["teardown.js"] = "require('bun:test').afterAll(" + nodeTeardown(p) + ");\n"
		config += "preload = ['./teardown.js']\n"
	}
	l.Files["bunfig.toml"] = config

	l.Command = []string{"bun", "test"}
	l.addIf(p.FailFast, "--bail")
	l.addIf(p.OwnRetries, "--retry=1")
	l.addIf(p.TimeLimit, "--timeout=1000")
	l.addIf(p.SelectsNothing, "--pass-with-no-tests", "nothing")
	l.chainLaterStep(p, "bun")
}
