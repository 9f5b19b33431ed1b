package triage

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
)

// A State is one thing that tests share. Its name is the same in every trial, and is the one that its code has for it.
type State struct {
	Kind StateKind `json:"kind" enum:"env,cwd,file,global,mock,timer"`
	Name string    `json:"name"`
}

// A StateChange is a piece of state that a test left otherwise than it found it.
type StateChange struct {
	State
	// By is the test. If it has no path, the change was made by loading the file that is its scope.
	By Ref `json:"by"`
	// File and Line say where the change was made, if that is known. The file is relative to the repository.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
}

// A Leak is a piece of state by which some tests decide the subject's outcome.
type Leak struct {
	State
	Sites []LeakSite `json:"sites" doc:"Where each polluter changes it"`
	// Confirmed means that an experiment on this state alone changed the subject's outcome.
	Confirmed bool     `json:"confirmed" doc:"Whether an experiment showed that this state decides the outcome"`
	Victims   []string `json:"victims,omitempty" doc:"The names of other tests that the same polluters make fail"`
}

// A LeakSite is the place at which a polluter changes some state.
type LeakSite struct {
	Polluter string `json:"polluter"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitzero"`
}
