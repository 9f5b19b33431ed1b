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

// leaderScript ignores the signals that are passed on to its group, waits for its input to close, and then kills the group.
const leaderScript = `trap '' HUP INT QUIT TERM; read -r _; kill -s KILL 0`

// start starts a command as the root of a tree.
func start(cmd *exec.Cmd, mark string) (*tree, error) {
	t := &tree{mark: mark}
	stdin, isFile := cmd.Stdin.(*os.File)
	atTerminal := isFile && term.IsTerminal(int(stdin.Fd()))
	if !atTerminal {
		if err := t.startLeader(); err != nil {
			return nil, err
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.leader.Process.Pid}
	}

	if err := cmd.Start(); err != nil {
		t.end()
		return nil, err
	}
	t.root = cmd.Process
	return t, nil
}

// startLeader starts the leader in a new process group.
func (t *tree) startLeader() error {
	leader := exec.Command("/bin/sh", "-c", leaderScript) //nolint:noctx // its lifeline ends it
	// It needs no variables, and ours have credentials.
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil {
		return err
	}
	if err := leader.Start(); err != nil {
		return err
	}

	t.leader = leader
	t.lifeline = lifeline
	return nil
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
	if t.leader != nil {
		_ = unix.Kill(-t.leader.Process.Pid, number)
		return
	}

	// The terminal has sent these to the whole group, and a second would cut teardowns short.
	if number == unix.SIGINT || number == unix.SIGQUIT {
		return
	}
	reached := t.signalMarked(number)
	if reached == 0 {
		_ = t.root.Signal(number)
	}
}

// alive reports whether any process of the tree is left. Signal 0 only checks that a process exists.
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
		environ, _ := os.ReadFile(path + "/environ")
		isMarked := pid > 0 && bytes.Contains(environ, []byte(t.mark))
		if isMarked && unix.Kill(pid, s) == nil {
			count++
		}
	}
	return count
}

// signalExitBase is what shells add to a signal's number to make an exit code of it.
const signalExitBase = 128

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalExitBase + int(status.Signal())
	}
	return state.ExitCode()
}
