package process

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

func ignoredOnPurpose(os.Signal) bool { return false }

func signalName(s os.Signal) string { return s.String() }

// A tree is a command and all that it starts, held in a job object.
type tree struct{ job windows.Handle }

func start(cmd *exec.Cmd, _ string) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job: job}
	if err := cmd.Start(); err != nil {
		t.end()
		return nil, err
	}
	// This fails only for a command that has ended already.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return t, nil
}

// signal has nothing to do: the console sends its events to every process attached to it.
func (*tree) signal(os.Signal) {}

// alive knows only of the command itself, which has ended.
func (*tree) alive() bool { return false }

// release lets what is left of the tree go on.
func (t *tree) release() { _ = windows.CloseHandle(t.job) }

func (t *tree) end() {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = windows.CloseHandle(t.job)
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
