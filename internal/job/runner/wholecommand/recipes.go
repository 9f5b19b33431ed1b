package wholecommand

import (
	"slices"

	"sickbay/internal/job/runner"
)

// A recipe says how to record a runner that sickbay knows only by its reports.
type recipe struct {
	// program and verb are the words that start it. The verb is "" if it needs none.
	program, verb string
	advice        string
}

// recipes are those of docs/runners/other-runners.md.
var recipes = []recipe{
	{
		program: "phpunit",
		advice:  "to record PHPUnit, give it --log-junit junit.xml, and give sickbay --report junit.xml",
	},
	{
		program: "dotnet",
		verb:    "test",
		advice:  "to record .NET, give it --logger trx, and give sickbay --report '**/TestResults/*.trx'",
	},
	{
		program: "cypress",
		verb:    "run",
		advice: "to record Cypress, have mocha-junit-reporter write results/[hash].xml, and give sickbay --report results; " +
			"cypress-multi-reporters keeps the usual output beside it",
	},
}

// Advice says how to have some commands recorded, if no runner in them reports to sickbay.
func Advice(commands [][]string) string {
	for _, r := range recipes {
		if slices.ContainsFunc(commands, r.isFor) {
			return r.advice
		}
	}
	return "for a runner that it does not know, say where the command writes its reports with --report 'reports/*.xml'"
}

func (r recipe) isFor(command []string) bool {
	isProgram := func(word string) bool { return runner.Program(word) == r.program }

	// A PHP program is often started through its interpreter.
	if runner.Program(command[0]) == "php" {
		return slices.ContainsFunc(command[1:], isProgram)
	}
	return isProgram(command[0]) && (r.verb == "" || slices.Contains(command[1:], r.verb))
}
