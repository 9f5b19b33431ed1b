//go:build go1.22

// Package probe is built into a user's test binary, where it orders, seeds and watches the top-level tests.
//
// sickbay itself does not link it. Package instrument copies these files into the user's module by an overlay, so they may
// import only the standard library and package plan. Their build constraint sets the language, however old that module is.
package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// A probe follows one request.
type probe struct {
	request plan.ProbeRequest
	notices *json.Encoder
	// watcher is nil unless the request asks for one.
	watcher *watcher
}

// Start takes over a binary's tests. It is the first thing that TestMain does.
// It does nothing in a copy of the binary that a test has started, since that gets no request.
func Start(m *testing.M) {
	file := os.Getenv(plan.FileVariable)
	if file == "" {
		return
	}
	_ = os.Unsetenv(plan.FileVariable) // It fails only for a name that no variable can have.
	for lever := range seeders {
		_ = os.Unsetenv(plan.SeedVariable + lever)
	}

	p, err := open(file)
	if err != nil {
		panic(fmt.Errorf("sickbay could not read its request: %w", err))
	}
	p.arrange(m)
	p.notify(plan.ProbeNotice{})
	p.checkSeeders()
}

// open returns a probe for the request in a file.
func open(file string) (*probe, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	p := &probe{}
	if err := json.Unmarshal(text, &p.request); err != nil {
		return nil, err
	}
	notices, err := os.OpenFile(p.request.Notices, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}

	p.notices = json.NewEncoder(notices)
	if p.request.Watch {
		p.watcher = newWatcher(p.request, p.notify)
	}
	return p, nil
}

func (p *probe) notify(notice plan.ProbeNotice) {
	_ = p.notices.Encode(notice) // A lost notice costs a finding, and must not fail a test.
}

// arrange rewrites the lists from which the testing package takes its tests.
func (p *probe) arrange(m *testing.M) {
	tests := listOf[testing.InternalTest](m, "tests")
	fuzzTargets := listOf[testing.InternalFuzzTarget](m, "fuzzTargets")
	examples := listOf[testing.InternalExample](m, "examples")

	if order := p.request.Order; len(order) > 0 {
		*tests = inOrder(*tests, order, func(test testing.InternalTest) string { return test.Name })
		*fuzzTargets = inOrder(*fuzzTargets, order, func(target testing.InternalFuzzTarget) string { return target.Name })
		*examples = inOrder(*examples, order, func(example testing.InternalExample) string { return example.Name })
	}

	if p.request.Watch || len(p.request.Seeds) > 0 {
		for i, test := range *tests {
			(*tests)[i].F = wrap(p, test.Name, test.F)
		}
		for i, target := range *fuzzTargets {
			(*fuzzTargets)[i].Fn = wrap(p, target.Name, target.Fn)
		}
		for i, example := range *examples {
			(*examples)[i].F = p.wrapExample(example)
		}
	}

	// -count does not repeat examples.
	oneRound := slices.Clone(*examples)
	for range p.request.Rounds - 1 {
		*examples = append(*examples, oneRound...)
	}
}

// listOf returns one of the unexported lists of a testing.M.
func listOf[T any](m *testing.M, field string) *[]T {
	return unlocked(reflect.ValueOf(m).Elem().FieldByName(field)).Addr().Interface().(*[]T)
}

// inOrder returns the tests that have some names, in the order of those names.
func inOrder[T any](tests []T, names []string, nameOf func(T) string) []T {
	byName := map[string][]T{}
	for _, test := range tests {
		byName[nameOf(test)] = append(byName[nameOf(test)], test)
	}
	var ordered []T
	for _, name := range names {
		ordered = append(ordered, byName[name]...)
	}
	return ordered
}

// wrap returns a test or a fuzz target that is seeded and watched.
func wrap[T testing.TB](p *probe, name string, run func(T)) func(T) {
	round := 0
	return func(t T) {
		if p.watcher != nil {
			p.watcher.begin(name)
			// The first clean-up to be added is the last to run, after all subtests.
			t.Cleanup(func() { p.watcher.end(name, isParallel(t)) })
		}
		p.seed(name, round)
		round++
		run(t)
	}
}

// wrapExample returns an example's function, seeded and watched.
func (p *probe) wrapExample(example testing.InternalExample) func() {
	round := 0
	return func() {
		if p.watcher != nil {
			p.watcher.beginExample(example.Name)
			defer p.watcher.end(example.Name, false)
		}
		p.seed(example.Name, round)
		round++
		example.F()
	}
}

// isParallel reports whether a test has called t.Parallel.
func isParallel(test any) bool {
	field := reflect.ValueOf(test).Elem().FieldByName("isParallel")
	return field.IsValid() && field.Bool()
}
