package process

import (
	"context"
	"iter"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

// Ancestors yields the ID and the arguments of this process's parent, then those of its parent, and so on.
// It ends at one that cannot be seen.
func Ancestors(ctx context.Context) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for pid := os.Getppid(); pid > 1; {
			parent, args := describe(ctx, pid)
			if len(args) == 0 || !yield(pid, args) {
				return
			}
			pid = parent
		}
	}
}

// describe returns a process's parent and its arguments, or no arguments if it cannot be seen.
func describe(ctx context.Context, pid int) (parent int, args []string) {
	id := strconv.Itoa(pid)
	if runtime.GOOS != "linux" {
		out, _ := exec.CommandContext(ctx, "ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", id).Output()
		words := strings.Fields(string(out))
		if len(words) == 0 {
			return 0, nil
		}
		parent, _ = strconv.Atoi(words[0])
		return parent, words[1:]
	}

	status, _ := os.ReadFile("/proc/" + id + "/status")
	for line := range strings.Lines(string(status)) {
		if value, isParent := strings.CutPrefix(line, "PPid:"); isParent {
			parent, _ = strconv.Atoi(strings.TrimSpace(value))
		}
	}
	commandLine, _ := os.ReadFile("/proc/" + id + "/cmdline")
	return parent, strings.FieldsFunc(string(commandLine), func(c rune) bool { return c == 0 })
}
