package model

import (
	"strings"

	"sickbay/internal/core/refusal"
)

// An Alias is what another vendor's client calls a test, verbatim. Several tests may have the same.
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

// Named is a test's ID and name.
type Named struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Scope string `json:"scope"`
}

// Described is a test with what people have said of it.
type Described struct {
	Named
	Owners []string `json:"owners"`
	Labels []string `json:"labels"`
}
