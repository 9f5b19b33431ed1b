package experiment

import (
	"context"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// Rerun makes a job's own trial in the copy, from the baseline. Its results name the user's paths, and still hold secrets.
func (l *Lab) Rerun(ctx context.Context, trial runner.Trial) (result.Part, error) {
	if !l.copy.HasBaseline() {
		if _, err := l.list(ctx); err != nil {
			return result.Part{}, err
		}
	}
	trial.Spec = l.spec
	finished, err := l.runTrial(ctx, trial)
	for _, r := range finished.Results {
		for _, attempt := range r.Attempts {
			for i, failure := range attempt.Failures {
				attempt.Failures[i].Message = l.copy.TurnBack(failure.Message)
				attempt.Failures[i].Detail = l.copy.TurnBack(failure.Detail)
			}
		}
	}
	return finished.Part, err
}
