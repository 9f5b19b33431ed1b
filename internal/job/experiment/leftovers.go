package experiment

import (
	"context"
	"errors"
	"fmt"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

const (
	// mostLeftoversTried is how many of the user's untracked files a test that never passes is tried without.
	mostLeftoversTried = 10
	// passesWithoutLeftover is how often it must then pass, for that file to be blamed.
	passesWithoutLeftover = 3
)

// runChecks makes a triage's checks. A user who has just seen the test fail may still have the file that its polluter left,
// and then the test looks broken. So the checks of such a test are made again without that file.
func (l *Lab) runChecks(ctx context.Context, brief triage.Brief) (triage.Note, error) {
	start := l.Now()
	broken, err := triage.Run(ctx, l, brief)
	if err != nil || broken.Classification != triage.Broken {
		return broken, err
	}
	leftover := l.findLeftover(ctx)
	if leftover == "" {
		return broken, nil
	}

	l.Notify(l.secrets.inProse("the test passes without " + leftover + ", so triage starts again without it"))
	if err := l.leaveOut(ctx, leftover); err != nil {
		return broken, fmt.Errorf("taking %s out of the copy of the project: %w", leftover, err)
	}
	spent := l.Now().Sub(start)
	brief.Box = max(brief.Box-spent, brief.Box/2)
	note, err := triage.Run(ctx, l, brief)
	if err != nil {
		note = broken
		note.Classification = triage.Unresolved
		note.Findings = nil
		note.Action = "Triage it again."
		note.Stopped = interruptionOr(ctx, err).Error()
	} else {
		note.Runs += broken.Runs
		note.Seconds += spent.Seconds()
	}
	note.Action += fmt.Sprintf(" Your checkout has the untracked %s, with which the test always fails, so remove that.", leftover)
	return note, nil
}

// findLeftover returns the name of an untracked file or folder of the user's without which the subject passes, or "".
func (l *Lab) findLeftover(ctx context.Context) string {
	names := l.snapshot.PossibleLeftovers(ctx)
	for _, name := range names[:min(len(names), mostLeftoversTried)] {
		passes := 0
		for passes < passesWithoutLeftover && l.passesWithout(ctx, name) {
			passes++
		}
		if passes == passesWithoutLeftover {
			return name
		}
	}
	return ""
}

// passesWithout runs the subject alone, with a file or folder taken out of the copy.
func (l *Lab) passesWithout(ctx context.Context, name string) bool {
	if ctx.Err() != nil || l.putBack(ctx) != nil || l.copy.Remove(name) != nil {
		return false
	}
	alone := triage.Conditions{Workers: 1, Fresh: true}
	trial, err := l.runAsItIs(ctx, l.requestFor(alone))
	return err == nil && l.observe(trial, alone).Outcome == result.Passed
}

// leaveOut has all further trials start without a file or folder of the user's.
func (l *Lab) leaveOut(ctx context.Context, name string) error {
	if err := errors.Join(l.closeTwins(), l.putBack(ctx)); err != nil {
		return err
	}
	l.snapshot.Omit(name)
	if err := l.copy.Remove(name); err != nil {
		return err
	}
	return l.copy.SetBaseline()
}
