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
	plan := Inspect(dir, command)
	if !plan.Direct || len(plan.Commands) != 1 || !s.Accepts(plan.Commands[0]) {
		return nil
	}
	args := plan.Commands[0][1:]
	words := slices.Clone(command[:len(command)-len(args)])
	for i := 0; i < len(args); i++ {
		start, name := i, args[i]
		if name == "--" || !strings.HasPrefix(name, "-") {
			continue
		}
		if i+1 < len(args) && !strings.Contains(name, "=") && !strings.HasPrefix(args[i+1], "-") &&
			(slices.Contains(s.Paths, name) || !namesFile(dir, args[i+1])) {
			i++
		}
		if !slices.ContainsFunc(s.Drop, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			words = append(words, args[start:i+1]...)
		}
	}
	return words
}

// namesFile reports whether a word is a file or folder, perhaps with a place in it.
func namesFile(dir, word string) bool {
	if i := strings.IndexAny(word, ":["); i > 1 {
		word = word[:i]
	}
	_, err := os.Stat(within(dir, word))
	return word != "" && err == nil
}
