package launch

import (
	"os"
	"slices"
	"strings"
)

// A Syntax is as much of a runner's command line as it takes to type a command again for other tests.
type Syntax struct {
	Accepts func(command []string) bool
	// Paths are the options whose value may be a file. Any other file is taken to hold tests.
	Paths []string
	// Drop holds the starts of the options to leave out.
	Drop []string
}

// Retype returns a command with its launchers and options, but none of its tests. It is nil if the runner is not in plain sight.
func (s Syntax) Retype(dir string, command []string) []string {
	invocation := Inspect(dir, command)
	inPlainSight := invocation.Direct && len(invocation.Commands) == 1 && s.Accepts(invocation.Commands[0])
	if !inPlainSight {
		return nil
	}

	args := invocation.Commands[0][1:]
	words := slices.Clone(command[:len(command)-len(args)])
	for len(args) > 0 {
		name := args[0]
		if name == "--" || !strings.HasPrefix(name, "-") {
			args = args[1:]
			continue
		}
		size := 1
		if len(args) > 1 && s.isValueOf(name, args[1], dir) {
			size = 2
		}
		if !s.drops(name) {
			words = append(words, args[:size]...)
		}
		args = args[size:]
	}
	return words
}

// isValueOf reports whether the word that follows an option is its value, and not another option or a test.
func (s Syntax) isValueOf(option, word, dir string) bool {
	if strings.Contains(option, "=") || strings.HasPrefix(word, "-") {
		return false
	}
	return slices.Contains(s.Paths, option) || !namesFile(dir, word)
}

func (s Syntax) drops(option string) bool {
	return slices.ContainsFunc(s.Drop, func(prefix string) bool { return strings.HasPrefix(option, prefix) })
}

// namesFile reports whether a word is a file or folder, perhaps with a place in it.
func namesFile(dir, word string) bool {
	const driveLetter = 1 // A colon after one letter is a part of a Windows path.
	if i := strings.IndexAny(word, ":["); i > driveLetter {
		word = word[:i]
	}
	_, err := os.Stat(resolve(dir, word))
	return word != "" && err == nil
}
