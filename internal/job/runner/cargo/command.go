package cargo

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner"
)

// A command is a call of Cargo, in its four parts.
type command struct {
	// program is Cargo itself, with the toolchain and the flags that come before the verb.
	program []string
	verb    []string
	options words
	// harness holds what follows "--".
	harness words
}

// parseCommand takes a call of Cargo apart, with one word for its verb, and reports whether it is such a call.
func parseCommand(all []string) (command, bool) {
	if len(all) == 0 || runner.Program(all[0]) != "cargo" {
		return command{}, false
	}
	verbAt := 1
	for verbAt < len(all) && strings.IndexAny(all[verbAt], "+-") == 0 {
		if slices.Contains([]string{"--color", "--config", "--explain", "-C", "-Z"}, all[verbAt]) {
			verbAt++ // The next word is this flag's value.
		}
		verbAt++
	}
	if verbAt >= len(all) {
		return command{}, false
	}
	return commandWithVerbAt(all, verbAt), true
}

func commandWithVerbAt(all []string, verbAt int) command {
	c := command{program: all[:verbAt], verb: all[verbAt : verbAt+1], options: all[verbAt+1:]}
	if dashes := slices.Index(c.options, "--"); dashes >= 0 {
		c.harness = c.options[dashes+1:]
		c.options = c.options[:dashes]
	}
	return c
}

// words puts the command together again.
func (c command) words() []string {
	all := slices.Concat(c.program, c.verb, c.options)
	if len(c.harness) == 0 {
		return all
	}
	return slices.Concat(all, []string{"--"}, c.harness)
}

// toolchain returns the program with the toolchain that the command picks, if it picks one, and with no flags.
func (c command) toolchain() []string {
	if len(c.program) > 1 && strings.HasPrefix(c.program[1], "+") {
		return c.program[:2]
	}
	return c.program[:1]
}

func (c command) runsTests() bool {
	cargoOnlyAnswers := words(c.program).has("-V", "--version", "--list", "-h", "--help")
	return !cargoOnlyAnswers && !c.options.has("--no-run", "-h", "--help") && !c.harness.has("--list", "-h", "--help")
}

// words are a program's arguments. No method changes them in place.
type words []string

// has reports whether there is one of some flags that take no value.
func (w words) has(flags ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(flags, word) })
}

// with returns the words with more at their end.
func (w words) with(more ...string) words { return slices.Concat(w, more) }

// without returns the words without some flags that take no value.
func (w words) without(flags ...string) words {
	return slices.DeleteFunc(slices.Clone(w), func(word string) bool { return slices.Contains(flags, word) })
}

// cut returns the values of some flags that take one, and the other words.
func (w words) cut(flags ...string) (values []string, rest words) {
	for i := 0; i < len(w); i++ {
		name, value, joined := splitFlag(w[i])
		switch {
		case !slices.Contains(flags, name):
			rest = append(rest, w[i])
		case joined:
			values = append(values, value)
		case i+1 < len(w):
			i++
			values = append(values, w[i])
		default:
			rest = append(rest, w[i]) // The program will say that the value is missing.
		}
	}
	return values, rest
}

// splitFlag parts a flag from a value in the same word, as in "--jobs=2", "-j2" and "-j=2".
func splitFlag(word string) (name, value string, joined bool) {
	const shortLength = len("-j")
	if isShort := len(word) > shortLength && word[0] == '-' && word[1] != '-'; isShort {
		return word[:shortLength], strings.TrimPrefix(word[shortLength:], "="), true
	}
	return strings.Cut(word, "=")
}

// values returns all the values of some flags.
func (w words) values(flags ...string) []string {
	values, _ := w.cut(flags...)
	return values
}

// value returns the last value of some flags, or "".
func (w words) value(flags ...string) string {
	values := w.values(flags...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// withoutValued returns the words without some flags and their values.
func (w words) withoutValued(flags ...string) words {
	_, rest := w.cut(flags...)
	return rest
}
