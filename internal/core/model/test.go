package model

import (
	"strings"
	"time"

	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// A Test is one of a suite's tests, as it is now.
//
// Its former IDs are stored. All else follows from the suite's kept runs, of which the trusted runs of the default
// branch decide, so no upload from a pull request can change a test that the default branch has.
type Test struct {
	Named
	// FormerIDs are the IDs that it had before it was renamed.
	FormerIDs []string
	// Cases has its file and tags in each project, as the default branch last had them. It is never empty.
	Cases []result.Case
	// LastOnTrunk is when the default branch last had it. It is zero if no kept run of that branch has.
	LastOnTrunk time.Time
	// Retired means that the default branch has done without it. That only settles which test a name means:
	// a retired test keeps its rules and its protection.
	Retired bool
}

// Projects returns the projects that the test has run in.
func (t Test) Projects() (projects []string) {
	for i := range t.Cases {
		if project := t.Cases[i].Project; project != "" {
			projects = append(projects, project)
		}
	}
	return projects
}

// Named is a test's ID and name.
type Named struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Scope string `json:"scope"`
}

// NamedOf returns the ID and name of a test.
func NamedOf(test result.Test) Named {
	return Named{ID: test.ID(), Name: test.Lasting().Name(), Scope: test.Scope}
}

// Described is a test with what people have said of it.
type Described struct {
	Named
	Owners []string `json:"owners"`
	Labels []string `json:"labels"`
}

// InProject is a test in one project.
type InProject struct {
	Described
	Project string `json:"project,omitempty"`
}

// String returns the test for use in a sentence.
func (t InProject) String() string {
	text := t.Name
	if t.Scope != "" {
		text += " (" + t.Scope + ")"
	}
	if t.Project != "" {
		text += " in " + t.Project
	}
	return text
}

// An Alias is what another vendor's client calls a test, verbatim. Several tests may have the same alias.
type Alias struct {
	Suite  string `json:"suiteId"`
	TestID string `json:"testId"`
	Scope  string `json:"scope"`
	Name   string `json:"name"`
	// Guessed means that the test's identity was made up from this name, since no known test fitted.
	Guessed bool `json:"guessed,omitzero"`
}

// CheckLabel refuses what cannot be a test's label.
func CheckLabel(label string) error {
	if strings.TrimSpace(label) == "" {
		return refusal.Invalid("a label cannot be empty")
	}
	return refusal.CheckName("a label", label)
}
