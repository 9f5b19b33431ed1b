package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/experiment"

	"github.com/spf13/cobra"
)

// labFlags are those of a command that experiments on one test.
type labFlags struct {
	which   rule.Selector
	runners []string
}

func (f *labFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.which.Scope, "scope", "", "the test's `FILE`, class or package, where its name fits several")
	cmd.Flags().StringVar(&f.which.Project, "project", "", "its Playwright, Jest or Vitest `PROJECT`, where it has several")
	runnerFlag(cmd, &f.runners)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if cmd.ArgsLenAtDash() != 1 || len(args) < 2 || args[0] == "" {
			return usage(cmd, "give one test, and then the test command after --")
		}
		return nil
	}
}

func (a *app) openLab(ctx context.Context, command, runners []string, write bool) (*experiment.Lab, error) {
	l := &experiment.Lab{Connection: a.history(write), Suite: a.inSuite(ctx), Pace: triage.Pace{Now: a.Now, Report: a.progress()}}
	if err := l.Open(command, runners); err != nil {
		return nil, err
	}
	a.closers = append(a.closers, l.Close)
	return l, nil
}

// labFor returns one whose subject is the first of some arguments, and whose command is the rest.
func (a *app) labFor(ctx context.Context, f labFlags, args []string) (*experiment.Lab, error) {
	l, err := a.openLab(ctx, args[1:], f.runners, toWrite)
	if f.which.Test = args[0]; err == nil {
		err = l.Choose(ctx, f.which)
	}
	return l, err
}

// progress returns a function that tells of each stage as it starts, and then every few seconds.
func (a *app) progress() func(triage.Progress) {
	var stage string
	var last time.Time
	return func(p triage.Progress) {
		kind, _, _ := strings.Cut(p.Stage, ": ")
		if kind == stage && a.Now().Sub(last) < 5*time.Second {
			return
		}
		stage, last = kind, a.Now()
		message := fmt.Sprintf("%s: run %d", p.Stage, p.Runs)
		if p.Most > p.Runs {
			message += fmt.Sprintf(" of up to %d, with up to %s to go", p.Most, p.Left.Round(time.Second))
		}
		if p.Failed > 0 {
			message += fmt.Sprintf("; %d failed", p.Failed)
		}
		a.notify(message)
	}
}

// atLeastOne refuses a count or a length of time that is given and leaves nothing to do.
func atLeastOne(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if f := cmd.Flags().Lookup(name); f.Changed && (f.Value.String() == "0" || f.Value.String() == "0s" || f.Value.String()[0] == '-') {
			return usage(cmd, "--%s must be above 0", name)
		}
	}
	return nil
}
