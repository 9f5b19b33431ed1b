package jvm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/triage"
)

// A request is the file that tells the launcher what to do. It has keys and values in turn, each ended by NUL.
type request struct{ strings.Builder }

func (r *request) add(key string, values ...string) {
	for _, value := range values {
		r.WriteString(key + "\x00" + strings.ReplaceAll(value, "\x00", "") + "\x00")
	}
}

func (r *request) addMap(key string, pairs map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		r.add(key, name, pairs[name])
	}
}

// requestFor returns the request for one start of a JVM, which is to write its events to a file.
func (t *forkTrial) requestFor(s start, events string) string {
	var r request
	r.add("events", events)
	t.addFrameworks(&r)
	r.addMap("property", t.fork.Properties)

	r.add("class", s.classes...)
	r.add("leftOut", t.fork.LeftOut...)
	for _, test := range s.only {
		r.add("only", t.fork.starterOf(test.Scope), test.Scope, test.Title()+test.Params)
	}
	if t.Seed != "" {
		r.add("shuffle", t.Seed)
	}

	r.add("rounds", strconv.Itoa(s.rounds))
	for source, seed := range t.seeds {
		r.add(string(source), strconv.Itoa(seed+s.firstRound))
	}
	if t.Watch {
		r.add("watch", t.Repo.Root)
	}
	for _, state := range t.Undo {
		if state.Kind == triage.Global {
			r.add("undo", state.Name)
		}
	}
	return r.String()
}

// addFrameworks says which frameworks are to run, and how the build has set them up.
func (t *forkTrial) addFrameworks(r *request) {
	f := t.fork
	r.add("framework", f.frameworks()...)
	r.add("listener", f.Listeners...)
	r.add("includeTag", f.IncludeTags...)
	r.add("excludeTag", f.ExcludeTags...)
	r.add("includeEngine", f.IncludeEngines...)
	r.add("excludeEngine", f.ExcludeEngines...)
	if f.JUnit4 {
		r.add("excludeEngine", vintageEngine)
	}

	r.addMap("setting", f.Settings)
	// A build that shuffles by itself gets a fixed seed, so that it has the same order in each trial.
	r.addMap("setting", map[string]string{JupiterParallelKey: "false", JupiterSeedKey: "0"})
}

// These are the JUnit Platform's.
const (
	JupiterParallelKey = "junit.jupiter.execution.parallel.enabled"
	JupiterSeedKey     = "junit.jupiter.execution.order.random.seed"
	vintageEngine      = "junit-vintage"
)
