package experiment

import (
	"context"
	"errors"

	"sickbay/internal/core/triage"
	"sickbay/internal/job/workcopy"
)

// twin returns a lab with the same code and subject, and with a copy and a runner of its own. It has listed its tests.
// It may be made and used while this lab makes trials, and is to be closed before this lab is.
func (l *Lab) twin(ctx context.Context) (*Lab, error) {
	return l.labFor(ctx, l.snapshot)
}

// at is like twin, but the new lab has a commit's tracked files with the user's dependencies.
// That commit may lack the subject, whose trials then end as skipped. Its failures leave no logs.
func (l *Lab) at(ctx context.Context, commit string) (*Lab, error) {
	snapshot, err := l.snapshot.At(ctx, commit)
	if err != nil {
		return nil, err
	}
	return l.labFor(ctx, snapshot)
}

// labFor returns a lab like this one for a snapshot. Unless that is this lab's own, the new lab takes it over.
func (l *Lab) labFor(ctx context.Context, snapshot *workcopy.TreeSnapshot) (*Lab, error) {
	other := &Lab{
		Connection:   l.Connection,
		Suite:        l.Suite,
		Pace:         l.Pace,
		OwnFiles:     l.OwnFiles,
		spec:         l.spec,
		runnerNames:  l.runnerNames,
		snapshot:     snapshot,
		ownsSnapshot: snapshot != l.snapshot,
		checkout:     l.checkout,
		selector:     l.selector,
		logFolder:    l.logFolder,
		logCounts:    l.logCounts,
		savesNoLogs:  snapshot != l.snapshot,
		minTimeout:   l.minTimeout,
	}
	if err := other.prepareLike(ctx, l); err != nil {
		return nil, errors.Join(err, other.Close())
	}
	return other, nil
}

// prepareLike readies a new lab for trials of another's subject, if that has one.
func (l *Lab) prepareLike(ctx context.Context, model *Lab) error {
	if err := l.chooseRunner(); err != nil {
		return err
	}
	if err := l.makeCopy(ctx); err != nil {
		return err
	}
	if model.subject != nil {
		// A parameter set may be named after a path of the copy.
		inThisCopy := func(name string) string {
			if turnedBack := model.copy.TurnBack(name); turnedBack != name {
				return l.copy.Redirect(turnedBack)
			}
			return name
		}
		l.subject = asSubject(renamed(triage.RefTo(model.subject), inThisCopy).Result().Test, model.subject)
	}
	_, err := l.list(ctx)
	return err
}
