package experiment

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"sickbay/internal/core/triage"
)

// mostTogether bounds the disk and the memory that trials take at once, since each has a copy of the project.
const mostTogether = 4

// Width returns how many trials may run at once. It implements triage.WideLab.
func (l *Lab) Width() int {
	return min(runtime.GOMAXPROCS(0), mostTogether)
}

// TryTogether makes some trials at the same time, all but the first in twins of the lab. It implements triage.WideLab.
func (l *Lab) TryTogether(ctx context.Context, batch []triage.Conditions) ([]triage.Observation, error) {
	for len(l.twins) < len(batch)-1 {
		twin, err := l.twin(ctx)
		if err != nil {
			return nil, err
		}
		l.twins = append(l.twins, twin)
	}

	labs := append([]*Lab{l}, l.twins...)
	seen := make([]triage.Observation, len(batch))
	failures := make([]error, len(batch))
	var trials sync.WaitGroup
	for i, conditions := range batch {
		trials.Go(func() { seen[i], failures[i] = labs[i].Try(ctx, conditions) })
	}
	trials.Wait()
	return seen, errors.Join(failures...)
}

// closeTwins closes the labs that TryTogether has made.
func (l *Lab) closeTwins() error {
	var failures []error
	for _, twin := range l.twins {
		failures = append(failures, twin.Close())
	}
	l.twins = nil
	return errors.Join(failures...)
}
