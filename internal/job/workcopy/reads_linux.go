package workcopy

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// WatchForReads starts to watch some files under a root. The function that it returns ends that, and reports whether any
// process has opened one. Where the system refuses the watch, any may have.
func WatchForReads(root string, names []string) (stop func() (anyRead bool)) {
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return func() bool { return true }
	}
	for _, name := range names {
		file := filepath.Join(root, name)
		for _, form := range append(bytecodeOf(file), file) {
			_, _ = unix.InotifyAddWatch(watch, form, unix.IN_OPEN|unix.IN_DONT_FOLLOW) // A deleted file cannot be read.
		}
	}

	return func() bool {
		defer unix.Close(watch)
		events := make([]byte, unix.SizeofInotifyEvent+unix.NAME_MAX+1)
		size, _ := unix.Read(watch, events) // With no event, this fails at once.
		return size > 0
	}
}

// bytecodeOf returns the files that Python reads in place of a source file.
func bytecodeOf(file string) []string {
	module, isPython := strings.CutSuffix(filepath.Base(file), ".py")
	if !isPython {
		return nil
	}
	cache := filepath.Join(filepath.Dir(file), "__pycache__")
	var compiled []string
	for _, name := range namesIn(cache) {
		if strings.HasPrefix(name, module+".") {
			compiled = append(compiled, filepath.Join(cache, name))
		}
	}
	return compiled
}
