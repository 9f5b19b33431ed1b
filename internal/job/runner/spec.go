package runner

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// A Spec is a test command as the user gave it, and its surroundings. Every request to a runner has one.
type Spec struct {
	Command []string
	// Launcher is how many of the command's words come before the runner's own, as in "env CI=1 go test".
	Launcher int
	Repo     checkout.Repo
	Env      process.Env
	// Scratch is an empty folder that lasts as long as the job.
	Scratch string
	// Lasting, if set, is a folder that outlasts a series of listings and trials on unchanging code. What a
	// runner has built or loaded for one may be kept there for the next.
	Lasting string
	// Origin is the root of the user's checkout, where Repo is a copy of it. No code of the project may come from there.
	Origin string
	// Fresh rules out the fork of a process that a runner has kept, which has that process's hash seed and CPUs.
	Fresh bool

	// BehindCache means that a task cache may replay a runner's earlier pass in place of starting it.
	BehindCache bool
	// InScript means that the command is one step of a script. Later steps may need what it writes, and
	// it may be asked for tests that are another step's.
	InScript bool
	// Untended leaves alone what the command leaves running.
	Untended bool

	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// Process returns a command that runs in the user's directory and environment, on the user's streams.
func (s Spec) Process(args ...string) process.Command {
	return process.Command{
		Args:     args,
		Dir:      s.Repo.Dir,
		Env:      s.Env,
		Stdin:    s.Stdin,
		Stdout:   s.Stdout,
		Stderr:   s.Stderr,
		Untended: s.Untended,
	}
}

// Launch returns a command for the runner's program, behind whatever launches the user's.
func (s Spec) Launch(args ...string) process.Command {
	return s.Process(slices.Concat(s.Command[:s.Launcher], args)...)
}

// Program returns the name that an argument runs, without its folder or Windows' ending.
func Program(arg string) string {
	name := filepath.Base(arg)
	name = strings.TrimSuffix(name, ".exe")
	return strings.TrimSuffix(name, ".cmd")
}
