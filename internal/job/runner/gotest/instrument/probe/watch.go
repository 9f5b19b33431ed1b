//go:build go1.22

package probe

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// A variable is a global that is watched.
type variable struct {
	plan.Shared
	// value can be set.
	value reflect.Value
}

// registered holds the variables that Watch has been given.
var registered []variable

// Watch adds a variable to those that are watched. Generated code calls it while packages are initialised.
func Watch(name string, pointer any) {
	registered = append(registered, newVariable(name, reflect.ValueOf(pointer)))
}

func newVariable(name string, pointer reflect.Value) variable {
	v := variable{Shared: plan.Shared{Kind: plan.GlobalKind, Name: name}, value: pointer.Elem()}
	if v.value.Kind() == reflect.Func {
		v.Kind = plan.MockKind
	}
	return v
}

// flagVariables returns the values of the flags that are not the testing package's.
func flagVariables() []variable {
	var values []variable
	flag.VisitAll(func(f *flag.Flag) {
		pointer := reflect.ValueOf(f.Value)
		if pointer.Kind() == reflect.Pointer && !pointer.IsNil() && !strings.HasPrefix(f.Name, "test.") {
			values = append(values, newVariable(fmt.Sprintf("flag.Lookup(%q)", f.Name), pointer))
		}
	})
	return values
}

// A watcher compares shared state from one checkpoint to the next. A checkpoint is a moment at which no test is running.
type watcher struct {
	undo     []plan.Shared
	standard map[string]bool
	notify   func(plan.ProbeNotice)

	// mutex is for parallel tests, which end on their own goroutines.
	mutex     sync.Mutex
	variables []variable
	// last is the state at the last checkpoint, or nil before the first.
	last *snapshot
	// latest is the test that began last, until it ends or is seen to have paused.
	latest string
	// parallel holds the tests that have paused, to run in parallel, and parallelEnded counts those that have ended since.
	parallel      []string
	parallelEnded int
}

// A snapshot is the shared state at one moment.
type snapshot struct {
	env    map[string]string
	folder string
	// readings has one for each of the watcher's variables.
	readings []reading
}

func newWatcher(request plan.ProbeRequest, notify func(plan.ProbeNotice)) *watcher {
	w := &watcher{undo: request.Undo, standard: map[string]bool{}, notify: notify}
	for _, importPath := range request.Standard {
		w.standard[importPath] = true
	}
	return w
}

// begin is called before a top-level test.
func (w *watcher) begin(test string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	switch {
	case w.last == nil:
		// TestMain has done its set-up by now, and has defined its flags.
		w.variables = slices.Concat(registered, flagVariables())
		w.checkpoint(nil)
	case w.latest != "":
		// The test before has not ended, so it has called t.Parallel.
		w.parallel = append(w.parallel, w.latest)
		w.checkpoint([]string{w.latest})
	}
	w.latest = test
}

// beginExample is called before an example. The testing package has just replaced os.Stdout, which is no test's doing.
func (w *watcher) beginExample(example string) {
	w.begin(example)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.checkpoint(nil)
}

// end is called after a top-level test's clean-up. Parallel tests cannot be told apart, so they share one checkpoint.
func (w *watcher) end(test string, ranInParallel bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	if !ranInParallel {
		w.latest = ""
		w.checkpoint([]string{test})
		return
	}

	if w.latest != "" {
		w.parallel = append(w.parallel, w.latest)
		w.latest = ""
	}
	w.parallelEnded++
	if w.parallelEnded == len(w.parallel) {
		w.checkpoint(w.parallel)
		w.parallel = nil
		w.parallelEnded = 0
	}
}

// checkpoint reports what some tests have changed since the last one, and puts back what is to be undone.
// With no tests, it only notes the state.
func (w *watcher) checkpoint(tests []string) {
	var changed []plan.Shared
	undoFailed := false
	whileAlone(func(othersAreIdle bool) {
		now := w.snapshot(othersAreIdle)
		if len(tests) > 0 {
			changed = w.changes(now)
		}
		if w.putBack(changed, othersAreIdle) {
			now = w.snapshot(othersAreIdle)
			undoFailed = slices.ContainsFunc(w.changes(now), w.isToBeUndone)
		}
		w.last = now
	})

	if len(changed) > 0 {
		w.notify(plan.ProbeNotice{Tests: tests, Changed: changed})
	}
	if undoFailed {
		w.notify(plan.ProbeNotice{Failed: plan.UndoLever})
	}
}

func (w *watcher) isToBeUndone(state plan.Shared) bool { return slices.Contains(w.undo, state) }

// The steps that one snapshot may take are divided among the variables, within bounds for each.
const (
	stepsOfSnapshot = 400_000
	fewestSteps     = 400
	mostSteps       = 20_000
)

// snapshot reads all the shared state.
func (w *watcher) snapshot(mapsAreSafe bool) *snapshot {
	s := &snapshot{env: map[string]string{}}
	for _, assignment := range os.Environ() {
		name, value, _ := strings.Cut(assignment, "=")
		s.env[name] = value
	}
	s.folder, _ = os.Getwd() // It is "" if a test has removed the folder, and that is a change too.

	steps := min(max(stepsOfSnapshot/(len(w.variables)+1), fewestSteps), mostSteps)
	for _, v := range w.variables {
		r := reader{standard: w.standard, mapsAreSafe: mapsAreSafe, keepsCopies: w.isToBeUndone(v.Shared), stepsLeft: steps}
		s.readings = append(s.readings, r.read(v.value))
	}
	return s
}

// changes returns the state that differs between the last checkpoint and a later snapshot.
func (w *watcher) changes(now *snapshot) []plan.Shared {
	var changed []plan.Shared
	for _, name := range changedKeys(w.last.env, now.env) {
		changed = append(changed, plan.Shared{Kind: plan.EnvKind, Name: name})
	}
	if now.folder != w.last.folder {
		changed = append(changed, plan.Shared{Kind: plan.FolderKind, Name: plan.FolderName})
	}
	for i, v := range w.variables {
		if now.readings[i].differsFrom(w.last.readings[i]) {
			changed = append(changed, v.Shared)
		}
	}
	return changed
}

// changedKeys returns the keys that were added, removed or given another value, sorted.
func changedKeys(before, after map[string]string) []string {
	var keys []string
	for key, value := range after {
		if earlier, existed := before[key]; !existed || earlier != value {
			keys = append(keys, key)
		}
	}
	for key := range before {
		if _, remains := after[key]; !remains {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// putBack gives those of some states that are to be undone their values of the last checkpoint. It reports whether there
// were any. Its caller looks at the state again, and so sees all that could not be put back.
func (w *watcher) putBack(changed []plan.Shared, mapsAreSafe bool) bool {
	toUndo := slices.DeleteFunc(slices.Clone(changed), func(state plan.Shared) bool { return !w.isToBeUndone(state) })
	for _, state := range toUndo {
		switch state.Kind {
		case plan.EnvKind:
			if value, wasSet := w.last.env[state.Name]; wasSet {
				_ = os.Setenv(state.Name, value)
			} else {
				_ = os.Unsetenv(state.Name)
			}
		case plan.FolderKind:
			_ = os.Chdir(w.last.folder)
		default:
			position := slices.IndexFunc(w.variables, func(v variable) bool { return v.Shared == state })
			w.last.readings[position].putBack(mapsAreSafe)
		}
	}
	return len(toUndo) > 0
}
