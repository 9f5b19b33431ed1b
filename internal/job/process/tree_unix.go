//go:build unix

package process

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

var stopSignals = []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT}

// ignoredOnPurpose keeps nohup working.
func ignoredOnPurpose(s os.Signal) bool { return s == unix.SIGHUP && signal.Ignored(s) }

func signalName(s os.Signal) string {
	number, _ := s.(syscall.Signal)
	return unix.SignalName(number)
}

// A tree is a command and all that it starts.
type tree struct {
	root *os.Process
	mark string // in the environment of each

	// leader leads the tree's process group, and kills it when lifeline closes,
	// which it does however this process ends. It is nil at a terminal, where the
	// tree stays in the foreground group so that a debugger and Ctrl-Z work.
	leader   *exec.Cmd
	lifeline io.Closer
}

const watch = `trap '' HUP INT QUIT TERM; read -r _; kill -s KILL 0`

func start(cmd *exec.Cmd, mark string) (*tree, error) {
	t := &tree{mark: mark}
	if stdin, ok := cmd.Stdin.(*os.File); !ok || !term.IsTerminal(int(stdin.Fd())) {
		leader := exec.Command("/bin/sh", "-c", watch) //nolint:noctx // its lifeline ends it
		// It needs no variables, and ours have credentials.
		leader.Env = []string{}
		leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		lifeline, err := leader.StdinPipe()
		if err == nil {
			err = leader.Start()
		}
		if err != nil {
			return nil, err
		}
		t.leader, t.lifeline = leader, lifeline
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	}
	if err := cmd.Start(); err != nil {
		t.end()
		return nil, err
	}
	t.root = cmd.Process
	return t, nil
}

// release lets what is left of the tree go on. The leader dies first, so that it cannot kill its group.
func (t *tree) release() {
	if t.leader != nil {
		_ = t.leader.Process.Kill()
		_ = t.leader.Wait() // which closes the lifeline
	}
}

// signal passes on a signal, or asks the tree to stop if s is nil.
func (t *tree) signal(s os.Signal) {
	number, ok := s.(syscall.Signal)
	if !ok {
		number = unix.SIGTERM
	}
	switch {
	case t.leader != nil:
		_ = unix.Kill(-t.leader.Process.Pid, number)
	case number == unix.SIGINT || number == unix.SIGQUIT:
		// The terminal has sent it to the whole group, and a second would cut teardowns short.
	case t.signalMarked(number) == 0:
		_ = t.root.Signal(number)
	}
}

func (t *tree) alive() bool { return t.signalMarked(0) > 0 }

// end kills whatever is left.
func (t *tree) end() {
	if t.leader != nil {
		_ = unix.Kill(-t.leader.Process.Pid, unix.SIGKILL)
		_ = t.lifeline.Close()
		_ = t.leader.Wait()
	}
	const rounds = 100 // one may be forking, or still dying
	for range rounds {
		if t.signalMarked(unix.SIGKILL) == 0 {
			return
		}
	}
}

// signalMarked signals every process that carries the mark, and counts them. It finds none where there is no /proc.
func (t *tree) signalMarked(s syscall.Signal) (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if environ, _ := os.ReadFile(path + "/environ"); pid > 0 && bytes.Contains(environ, []byte(t.mark)) && unix.Kill(pid, s) == nil {
			count++
		}
	}
	return count
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
