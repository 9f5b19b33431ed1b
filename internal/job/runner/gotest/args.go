package gotest

import (
	"slices"
	"strconv"
	"strings"
)

// The go command's flags, from "go help build" and "go help testflag". Any
// other flag is the test binary's own.
var (
	// listFlags decide which packages and files there are.
	listFlags = strings.Fields("tags mod modfile overlay compiler race msan asan")
	// fileFlags name a file to write.
	fileFlags = strings.Fields("coverprofile cpuprofile memprofile blockprofile mutexprofile trace")

	switches = strings.Fields(`a n x v c json race msan asan cover work buildvcs linkshared modcacherw trimpath
		benchmem failfast fullpath short artifacts`)
	valued = append(strings.Fields(`C p o asmflags buildmode compiler gccgoflags gcflags installsuffix ldflags mod modfile
		overlay pgo pkgdir tags toolexec covermode coverpkg exec vet bench benchtime blockprofilerate count cpu fuzz fuzztime
		fuzzminimizetime list memprofilerate mutexprofilefraction outputdir parallel run shuffle skip timeout
		debug-actiongraph debug-runtime-trace debug-trace`), fileFlags...)
)

// arguments are those of "go test", sorted as the go command sorts them.
type arguments struct {
	flags    []flag // the go command's own
	packages []string
	rest     []string // for the test binary
	// defaults are the flags in GOFLAGS, which the go command adds by itself.
	defaults []flag
}

type flag struct {
	name, value string
	typed       []string
}

func parseArguments(args []string) (a arguments) {
	listEnded, wantsValue := false, false // wantsValue: the last argument was a bare flag of the binary's
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		isFlag := len(arg) > 1 && arg[0] == '-'
		switch {
		case arg == "--" || isFlag && name == "args" || !isFlag && listEnded && !wantsValue:
			a.addRest(args[i:])
			return a
		case !isFlag && !listEnded:
			a.packages = append(a.packages, arg)
		case isFlag && slices.Contains(valued, name) && !hasValue && i+1 < len(args):
			a.flags = append(a.flags, flag{name, args[i+1], args[i : i+2]})
			i++
		case isFlag && (slices.Contains(switches, name) || slices.Contains(valued, name) && hasValue):
			a.flags = append(a.flags, flag{name, value, args[i : i+1]})
		default:
			a.rest = append(a.rest, arg)
		}
		listEnded = listEnded || isFlag && len(a.packages)+len(a.rest) > 0
		wantsValue = isFlag && !hasValue && !slices.Contains(switches, name) && !slices.Contains(valued, name)
	}
	return a
}

// addRest takes the arguments that go to the test binary unread. A choice of
// tests among them would override ours, so it joins the go command's flags.
func (a *arguments) addRest(args []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, hasValue := strings.Cut(args[i], "="); {
		case name != "-test.run" && name != "-test.skip" || !hasValue && i+1 == len(args):
			a.rest = append(a.rest, args[i])
		case hasValue:
			a.flags = append(a.flags, parseArguments(args[i:i+1]).flags...)
		default:
			a.flags = append(a.flags, parseArguments(args[i:i+2]).flags...)
			i++
		}
	}
}

// value returns what the go command will take a flag for: the last one given.
func (a arguments) value(name string) (string, bool) {
	for _, f := range slices.Backward(slices.Concat(a.defaults, a.flags)) {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

func (a arguments) has(name string) bool {
	_, ok := a.value(name)
	return ok
}

func (a arguments) on(name string) bool {
	value, ok := a.value(name)
	on, _ := strconv.ParseBool(value)
	return ok && (on || value == "")
}

// typed returns, as the user typed them, the flags with the given names, or else all.
func (a arguments) typed(names ...string) (args []string) {
	for _, f := range a.flags {
		if len(names) == 0 || slices.Contains(names, f.name) {
			args = append(args, f.typed...)
		}
	}
	return args
}

// with returns the arguments for other packages, and with flags that override the user's.
func (a arguments) with(packages []string, overrides ...string) []string {
	a.flags = slices.DeleteFunc(slices.Clone(a.flags), func(f flag) bool { return f.name == "v" }) // -v=false would thin out the events
	return slices.Concat(a.typed(), overrides, packages, a.rest)
}
