package gotest

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/runner"
)

// The go command's flags, from "go help build" and "go help testflag". Any
// other flag is the test binary's own.
var (
	// listFlags decide which packages and files there are.
	listFlags = strings.Fields("tags mod modfile overlay compiler race msan asan")
	// fileFlags name a file to write.
	fileFlags = strings.Fields("coverprofile cpuprofile memprofile blockprofile mutexprofile trace")

	// boolFlags never take the next argument for their value.
	boolFlags = strings.Fields(`a n x v c json race msan asan cover work buildvcs linkshared modcacherw trimpath
		benchmem failfast fullpath short artifacts`)
	// valueFlags have a value, after "=" or in the next argument.
	valueFlags = append(strings.Fields(`C p o asmflags buildmode compiler gccgoflags gcflags installsuffix ldflags mod modfile
		overlay pgo pkgdir tags toolexec covermode coverpkg exec vet bench benchtime blockprofilerate count cpu fuzz fuzztime
		fuzzminimizetime list memprofilerate mutexprofilefraction outputdir parallel run shuffle skip timeout
		debug-actiongraph debug-runtime-trace debug-trace`), fileFlags...)
)

// testArguments returns what follows "go test", with a -C from before "test" put first.
// It reports false for any other command.
func testArguments(command []string) ([]string, bool) {
	program := runner.Program(command[0])
	isGo := program == "go" || program == "gotip" || strings.HasPrefix(program, "go1.")
	verb := slices.Index(command, "test")
	if !isGo || verb < 1 {
		return nil, false
	}

	// Only -C may come before the verb. Its folder may be called "test" too, as in "go -C test test".
	const verbAfterFolder = 3
	first := strings.TrimLeft(command[1], "-")
	if first == "C" && len(command) > verbAfterFolder && command[verbAfterFolder] == "test" {
		verb = verbAfterFolder
	}
	if verb > 1 && !strings.HasPrefix(first, "C") {
		return nil, false
	}
	return slices.Concat(command[1:verb], command[verb+1:]), true
}

// arguments are those of "go test", sorted as the go command sorts them.
type arguments struct {
	// flags are the go command's own.
	flags    []flag
	packages []string
	// binaryArgs go to the test binary.
	binaryArgs []string
	// defaults are the flags in GOFLAGS, which the go command adds by itself.
	defaults []flag
}

// A flag is one flag of a command line.
type flag struct {
	name, value string
	// typed holds the one or two arguments that gave it.
	typed []string
}

// parseArguments sorts the arguments that follow "go test".
//
// The go command takes the first run of plain words for the list of packages. A flag that it does not know goes to
// the test binary, with the word after it. Any other word after the list goes there too, with all that follows it.
func parseArguments(args []string) arguments {
	var a arguments
	packagesEnded := false
	afterUnknownFlag := false // The last argument was a flag of the binary's, whose value may come next.

	for i := 0; i < len(args); i++ {
		arg := args[i]
		if isFlag := len(arg) > 1 && arg[0] == '-'; !isFlag {
			switch {
			case !packagesEnded:
				a.packages = append(a.packages, arg)
			case afterUnknownFlag:
				a.binaryArgs = append(a.binaryArgs, arg)
			default:
				a.addBinaryArgs(args[i:])
				return a
			}
			afterUnknownFlag = false
			continue
		}

		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		if arg == "--" || name == "args" {
			a.addBinaryArgs(args[i:])
			return a
		}

		isBool := slices.Contains(boolFlags, name)
		takesValue := slices.Contains(valueFlags, name)
		switch {
		case isBool, takesValue && hasValue:
			a.flags = append(a.flags, flag{name: name, value: value, typed: args[i : i+1]})
		case takesValue && i+1 < len(args):
			a.flags = append(a.flags, flag{name: name, value: args[i+1], typed: args[i : i+2]})
			i++
		default:
			a.binaryArgs = append(a.binaryArgs, arg)
		}

		if len(a.packages) > 0 || len(a.binaryArgs) > 0 {
			packagesEnded = true
		}
		afterUnknownFlag = !hasValue && !isBool && !takesValue
	}
	return a
}

// addBinaryArgs takes the arguments that go to the test binary unread. A choice of
// tests among them would override ours, so it joins the go command's flags.
func (a *arguments) addBinaryArgs(args []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		choosesTests := name == "-test.run" || name == "-test.skip"
		switch {
		case choosesTests && hasValue:
			a.flags = append(a.flags, parseArguments(args[i:i+1]).flags...)
		case choosesTests && i+1 < len(args):
			a.flags = append(a.flags, parseArguments(args[i:i+2]).flags...)
			i++
		default:
			a.binaryArgs = append(a.binaryArgs, args[i])
		}
	}
}

// lookUp returns what the go command will take a flag for, which is the last value given. It reports whether there is one.
func (a arguments) lookUp(name string) (string, bool) {
	for _, f := range slices.Backward(slices.Concat(a.defaults, a.flags)) {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

// value returns a flag's value, or "" if the flag is not given.
func (a arguments) value(name string) string {
	value, _ := a.lookUp(name)
	return value
}

// has reports whether a flag is given, with any value.
func (a arguments) has(name string) bool {
	_, given := a.lookUp(name)
	return given
}

// isOn reports whether a boolean flag is given, either bare or with a value that means true.
func (a arguments) isOn(name string) bool {
	value, given := a.lookUp(name)
	isTrue, _ := strconv.ParseBool(value)
	return given && (isTrue || value == "")
}

// typed returns the flags with the given names, as the user typed them. With no names, it returns all flags.
func (a arguments) typed(names ...string) []string {
	var args []string
	for _, f := range a.flags {
		if len(names) == 0 || slices.Contains(names, f.name) {
			args = append(args, f.typed...)
		}
	}
	return args
}

// without returns a copy that lacks the typed flags with the given names.
func (a arguments) without(names ...string) arguments {
	a.flags = slices.DeleteFunc(slices.Clone(a.flags), func(f flag) bool { return slices.Contains(names, f.name) })
	return a
}

// plus returns a copy with more flags, which override the others.
func (a arguments) plus(flags ...string) arguments {
	a.flags = slices.Concat(a.flags, parseArguments(flags).flags)
	return a
}

// with returns the arguments for other packages, and with flags that override the user's.
// It drops -v, since -v=false would thin out the events.
func (a arguments) with(packages []string, overrides ...string) []string {
	return slices.Concat(a.without("v").typed(), overrides, packages, a.binaryArgs)
}

// runNoTests reports whether the arguments only compile tests, list them or print what would be done.
func (a arguments) runNoTests() bool {
	return a.isOn("c") || a.isOn("n") || a.value("list") != ""
}
