package process

import "golang.org/x/sys/unix"

// Pin keeps the calling thread, and each process that it starts, to the first few of its CPUs.
func Pin(cpus int) {
	var allowed, kept unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	for cpu := 0; kept.Count() < min(cpus, allowed.Count()); cpu++ {
		if allowed.IsSet(cpu) {
			kept.Set(cpu)
		}
	}
	_ = unix.SchedSetaffinity(0, &kept) // a thread may always give CPUs up
}
