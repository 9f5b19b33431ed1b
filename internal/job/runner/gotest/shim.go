package gotest

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner/arming"
)

// "go run" puts the toolchain's own folder first on its program's PATH, so a build script that is written in Go would
// go past the shim. With -exec, the shim starts that program itself, and first takes its place on PATH again.
// It stays out where the user has another -exec or another platform, or where go has switched to another toolchain.
const (
	execVerb = "sickbay-exec"

	addExecFlag = `case "${1-} ${2-} ${GOOS-}${GOARCH-}" in
*gotestsum* | "run -C"* | "run --C"*) ;;
"run "*" ")
	case "${GOFLAGS-}$0" in
	*-exec* | *\"*) ;;
	*) shift; exec "$sickbay_program" run -exec "\"$0\" ` + execVerb + `" "$@" ;;
	esac ;;
esac`

	startBuiltProgram = `if [ "${1-}" = ` + execVerb + ` ]; then
	shift
	[ ! "${PATH%%:*}/go" -ef "$sickbay_program" ] || PATH=${0%/*}:$PATH
	exec "$@"
fi`
)

// ArmShim hands over each call of go that may be "go test". Other calls start no process of sickbay's.
func (Runner) ArmShim(a *arming.Arming, handover string) error {
	a.Shim("go", `case ${1-} in test | -C* | --C*) `+handover+` "$sickbay_program" "$@" ;; esac`, addExecFlag, startBuiltProgram)
	return nil
}

// RunsTests reports whether a "go test" command is to run tests, and not only to build or list them, or to print its help.
func (Runner) RunsTests(command []string) bool {
	words, _ := testArguments(command)
	args := parseArguments(words)

	asksForHelp := len(args.binaryArgs) > 0 && slices.Contains([]string{"h", "help"}, strings.TrimLeft(args.binaryArgs[0], "-"))
	onlyBuilds := args.value("run") == matchesNothing && !args.has("bench") && !args.has("fuzz")
	return !args.runNoTests() && !asksForHelp && !onlyBuilds
}

// ArmShim hands over each call of gotestsum. That includes "go run" and "go tool", which give it a PATH with no shim for go.
func (Gotestsum) ArmShim(a *arming.Arming, handover string) error {
	a.Shim("gotestsum", handover+` "$sickbay_program" "$@"`)
	a.Shim("go", `case "${1-} ${2-}" in "run "*gotestsum* | "tool "*gotestsum*) `+handover+` "$sickbay_program" "$@" ;; esac`)
	return nil
}

// RunsTests reports whether a command of gotestsum's is to run tests.
func (Gotestsum) RunsTests(words []string) bool {
	command, _ := parseGotestsum(words)
	return !command.own.has("version") && !command.own.has("help") && !command.own.has("h")
}
