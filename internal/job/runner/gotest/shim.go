package gotest

import "sickbay/internal/job/runner/arming"

// ArmShim hands over each call of go that may be "go test". Other calls start no process of sickbay's.
func (Runner) ArmShim(a *arming.Arming, handover string) error {
	a.Shim("go", `case " $* " in *" test "*) `+handover+` "$program" "$@" ;; esac`)
	return nil
}

// RunsTests reports whether a "go test" command is to run tests, and not only to compile or list them.
func (Runner) RunsTests(command []string) bool {
	words, _ := testArguments(command)
	return !parseArguments(words).runNoTests()
}

// ArmShim hands over each call of gotestsum. That includes "go run" and "go tool", which give it a PATH with no shim for go.
func (Gotestsum) ArmShim(a *arming.Arming, handover string) error {
	a.Shim("gotestsum", handover+` "$program" "$@"`)
	a.Shim("go", `case "${1-} ${2-}" in "run "*gotestsum* | "tool "*gotestsum*) `+handover+` "$program" "$@" ;; esac`)
	return nil
}

// RunsTests reports whether a command of gotestsum's is to run tests.
func (Gotestsum) RunsTests(words []string) bool {
	command, _ := parseGotestsum(words)
	return !command.own.has("version") && !command.own.has("help") && !command.own.has("h")
}
