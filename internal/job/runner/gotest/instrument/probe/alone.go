//go:build go1.22

package probe

import (
	"bytes"
	"runtime"
	"runtime/debug"
)

// whileAlone calls work while no other goroutine runs beside it, and tells it whether all the others are idle.
//
// To read a map that another goroutine is writing ends the process, and nothing can recover from that. A goroutine that
// waits for something is not in the middle of a write, but one that is only waiting for its turn may be.
func whileAlone(work func(othersAreIdle bool)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // A pointer may lead to memory that C has freed.

	const tries = 3
	for range tries {
		runtime.Gosched() // That lets the others finish, and starts a whole time slice for the work.
		if !othersAreBusy() {
			work(true)
			return
		}
	}
	work(false)
}

// stacks is the buffer of othersAreBusy. It grows as needed.
var stacks = make([]byte, 64<<10)

// othersAreBusy reports whether another goroutine was stopped in the middle of its work.
func othersAreBusy() bool {
	length := runtime.Stack(stacks, true)
	for length == len(stacks) {
		stacks = make([]byte, 2*len(stacks))
		length = runtime.Stack(stacks, true)
	}

	for _, status := range []string{" [runnable", " [preempted", " [GC assist"} {
		if bytes.Contains(stacks[:length], []byte(status)) {
			return true
		}
	}
	return false
}
