//go:build go1.22

// Package plan holds what sickbay and its probe in a test binary say to each other. Both have a copy of this source.
package plan

// The environment variables that sickbay gives a test binary. The probe takes them out before any test runs.
const (
	// FileVariable names the file that holds the ProbeRequest, as JSON.
	FileVariable = "SICKBAY_GO_PLAN"
	// SeedVariable is the start of a variable's name, and a lever is its end. It seeds what runs before the first test.
	SeedVariable = "SICKBAY_GO_SEED_"
)

// The levers that a probe can have, and the kinds of state that it reports. They are spelt as in package triage.
const (
	RandomLever    = "random"
	IterationLever = "iteration"
	UndoLever      = "undo"

	EnvKind    = "env"
	FolderKind = "cwd"
	GlobalKind = "global"
	MockKind   = "mock"
)

// FolderName is the name of the one state of FolderKind.
const FolderName = "cwd"

// A ProbeRequest says what a probe is to do.
type ProbeRequest struct {
	// Notices is the file to which the probe appends each ProbeNotice, as a line of JSON.
	Notices string
	// Order, if it is not empty, holds the only top-level tests to run, in order.
	Order []string
	// Rounds is the value of -count.
	Rounds int
	// Seeds holds the seeds of the first round, by lever.
	Seeds map[string]int

	Watch bool
	Undo  []Shared
	// Standard holds the import paths of the binary's packages that are part of Go.
	Standard []string
}

// A Shared is a piece of state that tests share.
type Shared struct{ Kind, Name string }

// A ProbeNotice is one thing that a probe reports. The first shows that the probe has its request.
type ProbeNotice struct {
	// Failed is a lever that did not take effect.
	Failed string `json:",omitempty"`
	// Changed is what some tests left changed. There are several tests only if they ran in parallel.
	Changed []Shared `json:",omitempty"`
	Tests   []string `json:",omitempty"`
}
