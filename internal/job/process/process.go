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
	"time"
)

// grace is how long an interrupted command has to tidy up before it is killed.
const grace = 10 * time.Second

// A Command is a program to run, and its surroundings. A stream that is a file
// is handed over as it is, so that the program can see a terminal.
type Command struct {
	Args           []string
	Dir            string
	Env            Env
	Stdin          *os.File
	Stdout, Stderr io.Writer
	// Untended leaves alone what the command leaves running when it ends by itself.
	Untended bool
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
			cancel(Interrupt{s})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

// await waits until all of the tree has ended, or over is closed. A launcher may end at once, while the tests tidy up.
func (t *tree) await(over <-chan struct{}) {
	for t.alive() {
		select {
		case <-over:
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Run runs c to its end and returns its exit code, which is 128+n for signal n.
// If ctx ends first, the signal behind that is passed on. The command gets none of sickbay's credentials.
func Run(ctx context.Context, c Command) (int, error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	cmd := exec.Command(c.Args[0], c.Args[1:]...) //nolint:noctx // a context would kill it, and not its children
	cmd.Dir = c.Dir
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	// Every descendant inherits the mark, even one that leaves the process group.
	mark := "SICKBAY_PROCESS_" + rand.Text() + "=1"
	cmd.Env = c.Env.ForChild().With("PWD="+c.Dir, mark)

	var output pipes
	defer output.finish()
	var outErr, errErr error
	cmd.Stdout, outErr = output.to(c.Stdout)
	cmd.Stderr, errErr = output.to(c.Stderr)
	if err := errors.Join(outErr, errErr); err != nil {
		return 0, err
	}
	tree, err := start(cmd, mark)
	if err != nil {
		return 0, fmt.Errorf("could not start the test command: %w", err)
	}
	defer func() {
		if c.Untended && ctx.Err() == nil {
			tree.release()
		} else {
			tree.end()
		}
	}()

	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the state says all there is
		close(exited)
	}()
	select {
	case <-exited:
	case <-ctx.Done():
		interrupt, _ := errors.AsType[Interrupt](context.Cause(ctx))
		tree.signal(interrupt.Signal)
		over := make(chan struct{})
		kill := time.AfterFunc(grace, func() { _ = cmd.Process.Kill(); close(over) })
		defer kill.Stop()
		<-exited
		tree.await(over)
	}
	return exitCode(cmd.ProcessState), nil
}
