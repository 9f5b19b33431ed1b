package experiment

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
)

// variables returns the assignments, as NAME=VALUE, that give a command some conditions. Memory is limited through
// each runtime's own setting, since a limit on address space keeps Go, Node.js and Java from starting.
func variables(conditions triage.Conditions, env process.Env) []string {
	var assignments []string
	for _, name := range slices.Sorted(maps.Keys(conditions.Env)) {
		assignments = append(assignments, name+"="+conditions.Env[name])
	}
	if seed, isSet := conditions.Seeds[triage.HashSeed]; isSet {
		assignments = append(assignments, fmt.Sprint(triage.HashSeedVariable, "=", seed))
	}
	if conditions.CPUs > 0 {
		assignments = append(assignments, fmt.Sprint("GOMAXPROCS=", conditions.CPUs))
	}
	if mib := conditions.MiB; mib > 0 {
		assignments = append(assignments,
			fmt.Sprintf("GOMEMLIMIT=%dMiB", mib),
			withOption(env, "NODE_OPTIONS", fmt.Sprintf("--max-old-space-size=%d", mib)),
			withOption(env, "JDK_JAVA_OPTIONS", fmt.Sprintf("-XX:MaxRAM=%dm", mib)),
		)
	}
	return assignments
}

// withOption returns the assignment that adds an option to those that a variable has already.
func withOption(env process.Env, name, option string) string {
	return name + "=" + strings.TrimSpace(env.Get(name)+" "+option)
}

// confine calls run so that the processes which it starts have the CPUs and the load of some conditions.
// A process inherits the CPUs of the thread that starts it, so run gets a thread of its own.
func confine(conditions triage.Conditions, run func()) {
	var threads sync.WaitGroup
	startPinned := func(work func()) {
		threads.Go(func() {
			if conditions.CPUs > 0 {
				// The thread is never unlocked, so that it ends with its goroutine and nothing else is pinned.
				runtime.LockOSThread()
				process.Pin(conditions.CPUs)
			}
			work()
		})
	}

	var finished atomic.Bool
	if conditions.Load {
		for range max(conditions.CPUs, 1) {
			startPinned(func() {
				for !finished.Load() { //nolint:revive // the spinning is the load
				}
			})
		}
	}
	startPinned(func() {
		run()
		finished.Store(true)
	})
	threads.Wait()
}
