// Package triage finds why a test flakes, and whether a fix holds, by deciding
// which experiment to make next. A Lab makes them, so it does no I/O itself.
package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A Lab runs one test, the subject, under conditions.
type Lab interface {
	// Try runs it once, in a fresh process. A failure is no error.
	Try(context.Context, Conditions) (Observation, error)
	// Command returns one of the runner's own that may give those conditions, or nil.
	Command(Conditions) []string
}

// A Ref names a test in a project.
type Ref struct {
	Scope   string       `json:"scope,omitempty"`
	Path    []string     `json:"path" minItems:"1"`
	Params  string       `json:"params,omitempty"`
	Ordinal int32        `json:"ordinal,omitzero"`
	Style   result.Style `json:"style,omitzero" enum:"arrow,space,python,go"`
	Project string       `json:"project,omitempty"`
}

// RefTo returns that of a result's test.
func RefTo(r *result.Result) Ref {
	return Ref{r.Scope, r.Path, r.Params, r.Ordinal, r.Style, r.Project}
}

// Result returns one of the test, with no outcome.
func (r Ref) Result() *result.Result {
	return &result.Result{Test: result.Test{Scope: r.Scope, Path: r.Path, Params: r.Params, Ordinal: r.Ordinal, Style: r.Style}, Project: r.Project}
}

// Is reports whether two are the same.
func (r Ref) Is(other Ref) bool {
	return r.Project == other.Project && r.Result().Equal(other.Result().Test)
}

func names(refs []Ref) (all []string) {
	for _, r := range refs {
		all = append(all, r.Result().Name())
	}
	return all
}

// Conditions are those of one trial. The zero value runs the subject alone.
type Conditions struct {
	// Before and After are the tests to run around it, in order, unless Suite asks for all.
	Before []Ref `json:"before,omitempty"`
	After  []Ref `json:"after,omitempty"`
	Suite  bool  `json:"suite,omitzero"`
	// Seed shuffles them. Workers is how many to use, or 0 for the command's own number.
	Seed    string `json:"seed,omitempty"`
	Workers int    `json:"workers,omitzero"`
	// Twice runs them twice in one process, so that the subject meets what it left behind.
	Twice bool `json:"twice,omitzero"`

	Env  map[string]string `json:"env,omitempty"`
	CPUs int               `json:"cpus,omitzero"`
	// MiB limits memory, and Load keeps the CPUs busy.
	MiB  int  `json:"mib,omitzero"`
	Load bool `json:"load,omitzero"`

	// Typed, if set, is a command that takes the place of the tests, seed and workers.
	Typed []string `json:"-"`
}

func (c Conditions) String() string {
	words := []string{"alone"}
	switch others := names(slices.Concat(c.Before, c.After)); {
	case c.Suite:
		words[0] = "in its suite"
	case len(others) > mostPolluters:
		words[0] = fmt.Sprintf("with %d other tests", len(others))
	case len(c.After) > 0:
		words[0] = "beside " + strings.Join(others, " and ")
	case len(others) > 0:
		words[0] = "after " + strings.Join(others, " and ")
	}
	add := func(given bool, format string, args ...any) {
		if given {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(c.Twice, "twice in one process")
	add(c.Seed != "", "seed %s", c.Seed)
	add(c.Workers > 1, "%d workers", c.Workers)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		add(true, "%s=%s", name, c.Env[name])
	}
	add(c.CPUs > 0, "%d CPU", c.CPUs)
	add(c.MiB > 0, "%d MiB", c.MiB)
	add(c.Load, "under load")
	return strings.Join(words, ", ")
}

// Company is the tests that ran around the subject, in order.
type Company struct {
	// Earlier ran before it on its worker, and Later after it. Beside ran on other workers.
	Earlier []Ref `json:"earlier,omitempty"`
	Beside  []Ref `json:"beside,omitempty"`
	Later   []Ref `json:"later,omitempty"`
}

// CompanyOf returns that of a subject in some sessions, and the one that it ran in. Each
// is a test that can be left out by itself: none is part of another, or of the subject.
func CompanyOf(subject *result.Result, sessions []result.Ordering) (c Company, in result.Ordering) {
	isSubject := func(r *result.Result) bool { return r.Project == subject.Project && r.Equal(subject.Test) }
	separable := func(results []*result.Result) (refs []Ref) {
		var seen result.Builder
		for _, r := range results {
			parent, hasParent := r.Parent()
			inside := hasParent && r.Style == result.StyleGo && !subject.Within(parent)
			related := r.Project == subject.Project && (r.Within(subject.Test) || subject.Within(r.Test))
			if !inside && !related && r.Outcome != result.Skipped && seen.Find(r.Test, r.Project) == nil {
				refs = append(refs, RefTo(r))
				seen.Repeat(RefTo(r).Result())
			}
		}
		return refs
	}
	for _, s := range sessions {
		c = Company{}
		found := false
		for _, worker := range slices.Sorted(maps.Keys(s.Order)) {
			if i := slices.IndexFunc(s.Order[worker], isSubject); i >= 0 && !found {
				c.Earlier, c.Later, found = separable(s.Order[worker][:i]), separable(s.Order[worker][i:]), true
			} else {
				c.Beside = append(c.Beside, separable(s.Order[worker])...)
			}
		}
		if found {
			return c, s
		}
	}
	return Company{}, result.Ordering{}
}

// An Observation is what became of the subject in one trial.
type Observation struct {
	// Outcome is Skipped if it did not run, and Trouble may say why.
	Outcome  result.Outcome
	Failures []result.Failure
	Trouble  string
	// FailedCases and SkippedCases name subtests or parameter sets of the subject.
	FailedCases, SkippedCases []string
	Company
	// Repeats means that the user's command, unlike a plain trial, runs each test more than once in a process.
	Repeats bool
	// Files are the log of a failure, and what else it left.
	Files []string
}
