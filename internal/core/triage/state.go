package triage

import "fmt"

// A StateKind is a kind of thing that one test can leave changed for the next.
type StateKind string

// The kinds of state.
const (
	EnvVariable      StateKind = "env"
	WorkingDirectory StateKind = "cwd"
	File             StateKind = "file"
	Global           StateKind = "global" // A variable of a module or package, a static field, or a system property.
	Mock             StateKind = "mock"
	Timer            StateKind = "timer"
	Import           StateKind = "import" // A module that a running test has loaded. That cannot be put back.
)

// A SharedState is one thing that tests share. Its name is the same in every trial, and is the one that its code has for it.
type SharedState struct {
	Kind StateKind `json:"kind" enum:"env,cwd,file,global,mock,timer,import"`
	Name string    `json:"name"`
}

// String describes the state in words, such as "the environment variable HOME".
func (s SharedState) String() string {
	switch s.Kind {
	case EnvVariable:
		return "the environment variable " + s.Name
	case WorkingDirectory:
		return "the working directory"
	case File:
		return "the file " + s.Name
	case Mock:
		return "the mock " + s.Name
	case Timer:
		return "the timer " + s.Name
	case Import:
		return "the import of " + s.Name
	default:
		return s.Name
	}
}

// A SharedStateChange is a piece of state that a test left otherwise than it found it.
type SharedStateChange struct {
	SharedState
	// By is the test. If it has no path, the change was made by loading the file that is its scope.
	By Ref `json:"by"`
	// File and Line say where the change was made, if that is known. The file is relative to the repository.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
}

func (c SharedStateChange) isByLoading() bool {
	return len(c.By.Path) == 0
}

// A Leak is a piece of state by which some tests decide the subject's outcome.
type Leak struct {
	SharedState
	Sites []LeakSite `json:"sites" doc:"Where each polluter changes it"`
	// Confirmed means that an experiment on this state alone changed the subject's outcome.
	Confirmed bool     `json:"confirmed" doc:"Whether an experiment showed that this state decides the outcome"`
	Victims   []string `json:"victims,omitempty" doc:"The names of other tests that the same polluters make fail"`
}

// A LeakSite is the place at which a polluter changes some state.
type LeakSite struct {
	Polluter string `json:"polluter"`
	Loading  bool   `json:"loading,omitzero" doc:"Whether the polluter is a file that makes the change when it is loaded"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitzero"`
}

// Place returns the file and the line, or "" if the line is not known.
func (s LeakSite) Place() string {
	if s.Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// at returns the place as the end of a sentence.
func (s LeakSite) at() string {
	if s.Line == 0 {
		return ""
	}
	return ", at " + s.Place()
}
