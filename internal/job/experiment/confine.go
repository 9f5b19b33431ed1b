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

// variables returns those that give a command some conditions. Memory is limited through each
// runtime's own setting, since a limit on address space keeps Go, Node.js and Java from starting.
func variables(c triage.Conditions, env process.Env) (all []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		all = append(all, name+"="+c.Env[name])
	}
	if c.CPUs > 0 {
		all = append(all, fmt.Sprint("GOMAXPROCS=", c.CPUs))
	}
	if c.MiB > 0 {
		add := func(name, format string) string {
			return name + "=" + strings.TrimSpace(env.Get(name)+" "+fmt.Sprintf(format, c.MiB))
		}
		all = append(all, fmt.Sprintf("GOMEMLIMIT=%dMiB", c.MiB), add("NODE_OPTIONS", "--max-old-space-size=%d"), add("JDK_JAVA_OPTIONS", "-XX:MaxRAM=%dm"))
	}
	return all
}

// confine calls run so that the processes which it starts have the CPUs and the load of some conditions.
func confine(c triage.Conditions, run func()) {
	var threads sync.WaitGroup
	var done atomic.Bool
	start := func(work func()) {
		threads.Go(func() {
			if c.CPUs > 0 {
				runtime.LockOSThread() // for good, so that the thread ends with its goroutine
				process.Pin(c.CPUs)
			}
			work()
		})
	}
	for i := 0; c.Load && i < max(c.CPUs, 1); i++ {
		start(func() {
			for !done.Load() { //nolint:revive // the spinning is the load
			}
		})
	}
	start(func() { run(); done.Store(true) })
	threads.Wait()
}
