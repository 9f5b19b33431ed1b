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

// add adds the flags, and has the command take one test and then a test command.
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

// open returns a lab whose subject is the first of a command's arguments, and whose test command is the rest.
func (f labFlags) open(ctx context.Context, a *app, args []string) (*experiment.Lab, error) {
	lab, err := a.openLab(ctx, args[1:], f.runners, toWrite)
	if err != nil {
		return nil, err
	}

	subject := f.which
	subject.Test = args[0]
	if err := lab.Choose(ctx, subject); err != nil {
		return nil, err
	}
	return lab, nil
}

// openLab returns a lab for a test command, which tells the user of its progress. It is closed when the command ends.
func (a *app) openLab(ctx context.Context, command, runners []string, write bool) (*experiment.Lab, error) {
	progress := &progressNotices{now: a.Now, notify: a.notify}
	lab := &experiment.Lab{
		Connection: a.history(write),
		Suite:      a.inSuite(ctx),
		Pace:       triage.Pace{Now: a.Now, Report: progress.report},
		OwnFiles:   []string{a.manifestFile().Path, a.database().Location},
	}
	if err := lab.Open(ctx, command, runners); err != nil {
		return nil, err
	}
	a.closers = append(a.closers, lab.Close)
	return lab, nil
}

// progressNotices tell of each stage of an experiment as it starts, and then every few seconds.
type progressNotices struct {
	now    func() time.Time
	notify func(message string)

	// lastStage and lastTime are those of the latest notice.
	lastStage string
	lastTime  time.Time
}

func (n *progressNotices) report(p triage.Progress) {
	const pause = 5 * time.Second
	stage, _, _ := strings.Cut(p.Stage, ": ") // what follows is a detail that may change with each run
	if stage == n.lastStage && n.now().Sub(n.lastTime) < pause {
		return
	}
	n.lastStage = stage
	n.lastTime = n.now()

	message := fmt.Sprintf("%s: run %d", p.Stage, p.Runs)
	if p.Most > p.Runs {
		message += fmt.Sprintf(" of up to %d, with up to %s to go", p.Most, p.Left.Round(time.Second))
	}
	if p.Failed > 0 {
		message += fmt.Sprintf("; %d failed", p.Failed)
	}
	n.notify(message)
}
