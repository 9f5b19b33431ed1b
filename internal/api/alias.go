package api

// An Alias is what another vendor's client calls a test, verbatim. Several tests may have the same.
type Alias struct {
	Suite  string `json:"suiteId"`
	TestID string `json:"testId"`
	Scope  string `json:"scope"`
	Name   string `json:"name"`
	// Guessed means that the test's identity was made up from this name, since no known test fitted.
	Guessed bool `json:"guessed,omitzero"`
}
