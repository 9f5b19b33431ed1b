package result

// A Case is a test as it was in some run: where it ran, and what it was tagged.
type Case struct {
	Scope   string   `json:"scope,omitempty"`
	Path    []string `json:"path" minItems:"1"`
	Params  string   `json:"params,omitempty"`
	Ordinal int32    `json:"ordinal,omitzero"`
	Style   Style    `json:"style,omitzero" enum:"arrow,space,python,go"`
	Project string   `json:"project,omitempty"`
	File    string   `json:"file,omitempty"`
	Tags    []string `json:"tags,omitempty"`
}

// NewCase returns what a result says of its test.
func NewCase(r *Result) Case {
	return Case{
		Scope:   r.Scope,
		Path:    r.Path,
		Params:  r.Params,
		Ordinal: r.Ordinal,
		Style:   r.Style,
		Project: r.Project,
		File:    r.File,
		Tags:    r.Tags,
	}
}

// Test returns the case's test.
func (c *Case) Test() Test {
	return Test{Scope: c.Scope, Path: c.Path, Params: c.Params, Ordinal: c.Ordinal, Style: c.Style}
}

// With returns a result of the case that has no attempts.
func (c *Case) With(outcome Outcome) *Result {
	return &Result{Test: c.Test(), Project: c.Project, File: c.File, Tags: c.Tags, Outcome: outcome}
}
