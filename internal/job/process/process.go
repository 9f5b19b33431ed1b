// Package process runs a command so that signals reach all of it and none of it outlives the call.
package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// gracePeriod is how long an interrupted command has to tidy up before it is killed.
const gracePeriod = 10 * time.Second

// markPrefix starts the name of each variable that marks the processes of a command.
const markPrefix = "SICKBAY_PROCESS_"

// A Command is a program to run, and its surroundings. A stream that is a file
// is handed over as it is, so that the program can see a terminal.
type Command struct {
	Args           []string
	Dir            string
	Env            Env
	Stdin          *os.File
	Stdout, Stderr io.Writer
	// MergesOutput sends standard error to Stdout too, through the same pipe, so that the two keep their order.
	MergesOutput bool
	// Untended leaves alone what the command leaves running when it ends by itself.
	Untended bool
	// KeepsDaemons spares what leaves the command's process group, as a build's daemon does. It carries no mark, so the
	// commands around this one spare it too. Whatever stays in the group still ends with the command.
	KeepsDaemons bool
}

// An Interrupt is the cause of a context that a signal has ended.
type Interrupt struct{ Signal os.Signal }

func (i Interrupt) Error() string { return signalName(i.Signal) }

// Interruptible returns a context that ends at the first signal to stop. Until
// release is called, such signals no longer end this process.
func Interruptible(parent context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, slices.DeleteFunc(slices.Clone(stopSignals), ignoredOnPurpose)...)
	go func() {
		select {
		case s := <-signals:
			cancel(Interrupt{Signal: s})
		case <-ctx.Done():
		}
	}()

	release = func() {
		signal.Stop(signals)
		cancel(nil)
	}
	return ctx, release
}

// Run runs c to its end and returns its exit code, which is 128+n for signal n.
// If ctx ends first, the signal behind that is passed on. The command gets none of sickbay's credentials.
func Run(ctx context.Context, c Command) (int, error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}

	var output pipes
	defer output.finish()
	// Every descendant inherits the mark, even one that leaves the process group.
	mark := markPrefix + rand.Text() + "=1"
	cmd, err := c.prepare(mark, &output)
	if err != nil {
		return 0, err
	}

	tree, err := start(cmd, mark)
	if err != nil {
		return 0, fmt.Errorf("could not start the test command: %w", err)
	}
	tree.wait(ctx, cmd)

	if c.Untended && ctx.Err() == nil {
		tree.release()
	} else {
		tree.end()
	}
	return exitCode(cmd.ProcessState), nil
}

// prepare returns the command ready to start, with the mark among its variables and its output going through pipes.
func (c Command) prepare(mark string, output *pipes) (*exec.Cmd, error) {
	cmd := exec.Command(c.Env.Resolve(c.Args[0]), c.Args[1:]...) //nolint:noctx // a context would kill it, and not its children
	cmd.Args[0] = c.Args[0]
	cmd.Dir = c.Dir
	cmd.Env = c.Env.ForChild().With("PWD="+c.Dir, mark)
	if c.KeepsDaemons {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, markPrefix) })
	}
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}

	var err error
	if cmd.Stdout, err = output.writerFor(c.Stdout); err != nil {
		return nil, err
	}
	if c.MergesOutput {
		cmd.Stderr = cmd.Stdout
		return cmd, nil
	}
	if cmd.Stderr, err = output.writerFor(c.Stderr); err != nil {
		return nil, err
	}
	return cmd, nil
}

// pollInterval is how often an interrupted tree is looked at to see whether all of it has ended.
const pollInterval = 20 * time.Millisecond

// wait returns when the command has exited. If ctx ends first, the tree is told
// to stop and has the grace period to do so, after which the command is killed.
func (t *tree) wait(ctx context.Context, cmd *exec.Cmd) {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The process's state says all there is.
		close(exited)
	}()
	select {
	case <-exited:
		return
	case <-ctx.Done():
	}

	interrupt, _ := errors.AsType[Interrupt](context.Cause(ctx))
	t.signal(interrupt.Signal)
	graceOver := make(chan struct{})
	kill := time.AfterFunc(gracePeriod, func() {
		_ = cmd.Process.Kill()
		close(graceOver)
	})
	defer kill.Stop()
	<-exited

	// A launcher may exit at once, while the tests that it started are still tidying up.
	for t.alive() {
		select {
		case <-graceOver:
			return
		case <-time.After(pollInterval):
		}
	}
}
