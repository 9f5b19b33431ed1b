package experiment

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// forkChecks is how often a test must pass in a new start and fail in a fork, before forks are given up.
const forkChecks = 2

// runCheckingForks makes a trial from the baseline.
//
// A fork of a loaded runner should be like a new start. If it were not, a sound test could fail in every trial, and be given
// a cause. So the tests that fail in a lab's first fork are tried in new starts, and if one passes only there, the lab
// forks no more. A flaky test can bring that about by chance, which costs only time.
func (l *Lab) runCheckingForks(
	ctx context.Context, request runner.Trial, run func(context.Context, runner.Trial) (finishedTrial, error),
) (finishedTrial, error) {
	try := func(fresh bool) (finishedTrial, error) {
		if err := l.putBack(ctx); err != nil {
			return finishedTrial{}, err
		}
		request.Fresh = fresh
		return run(ctx, request)
	}

	first, err := try(request.Fresh || l.spec.Fresh)
	if err != nil || !first.Forked || l.hasCheckedForks {
		return first, err
	}
	l.hasCheckedForks = true

	suspects := slices.DeleteFunc(slices.Clone(first.Results), func(r *result.Result) bool { return !r.Fails() })
	var latest finishedTrial
	for turn := 1; turn < 2*forkChecks && len(suspects) > 0; turn++ {
		isNewStart := turn%2 == 1
		if latest, err = try(isNewStart); err != nil {
			return first, err
		}
		suspects = slices.DeleteFunc(suspects, func(suspect *result.Result) bool { return latest.fails(suspect) == isNewStart })
	}
	if len(suspects) == 0 {
		return first, nil // Its failures were the tests' own, and a rare one must not be lost.
	}
	l.spec.Fresh = true
	return latest, nil
}

// fails reports whether a test failed in the trial.
func (t finishedTrial) fails(test *result.Result) bool {
	return slices.ContainsFunc(t.Results, func(r *result.Result) bool { return r.Fails() && isPartOf(r, test) })
}
