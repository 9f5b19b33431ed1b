package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

var errCut = errors.New("cut off")

// runUnder makes one trial under some conditions. It reports whether the time that they allow cut the trial off.
func (l *Lab) runUnder(ctx context.Context, conditions triage.Conditions) (trial finishedTrial, cut bool, err error) {
	if conditions.Within > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, conditions.Within, errCut)
		defer cancel()
	}

	// The conditions' own text gives only the number of the other tests, where there are many.
	kind := fmt.Sprint(conditions, conditions.Before, conditions.After, conditions.Typed, conditions.Rounds, conditions.Watch)
	confine(conditions, func() {
		if conditions.Apart {
			trial, err = l.runApart(ctx, kind, conditions)
		} else {
			trial, err = l.runUnlessHung(ctx, kind, l.requestFor(conditions))
		}
	})
	if errors.Is(context.Cause(ctx), errCut) {
		return trial, true, nil // Any error only says that the runner was stopped.
	}
	return trial, false, err
}

// runApart runs the tests that come before the subject, and then the subject in a new process, on what they have left.
func (l *Lab) runApart(ctx context.Context, kind string, conditions triage.Conditions) (finishedTrial, error) {
	request := l.requestFor(conditions)
	others, subject := request, request
	last := len(request.Only) - 1
	others.Only = request.Only[:last]
	subject.Only = request.Only[last:]

	first, err := l.runUnlessHung(ctx, kind+", the others", others)
	if err != nil || len(first.left) == 0 {
		return finishedTrial{}, err
	}
	second, err := l.runOnLeftovers(ctx, kind, subject)
	second.left = first.left
	return second, err
}

// Command returns the runner's own command for some conditions, or nil if it has none. It implements triage.Lab.
func (l *Lab) Command(conditions triage.Conditions) []string {
	reproducer, canReproduce := l.runner.(runner.Reproducer)
	if !canReproduce || conditions.Suite || conditions.Load || conditions.MiB > 0 {
		return nil
	}
	return reproducer.Reproduce(l.requestFor(conditions))
}

// requestFor returns what to ask of the runner, so that the subject runs under some conditions.
func (l *Lab) requestFor(conditions triage.Conditions) runner.Trial {
	request := runner.Trial{Spec: l.spec, Subject: l.subject}
	if !conditions.Fresh {
		request.Env = withSteadyHashSeed(request.Env)
	}
	request.Env = request.Env.With(variables(conditions, request.Env)...)
	request.Fresh = l.spec.Fresh || conditions.Fresh || conditions.CPUs > 0

	if conditions.Typed != nil {
		request.Command = conditions.Typed
		request.AsTyped = true
		return request
	}

	request.Seed = conditions.Seed
	request.Workers = conditions.Workers
	request.Rounds = conditions.RoundsInProcess()
	request.Seeds = conditions.Seeds
	request.Race = conditions.Race
	request.Watch = conditions.Watch
	request.Undo = conditions.Undo
	if !conditions.Suite {
		before := l.testsBehind(conditions.Before)
		subject := triage.RefTo(l.subject).Result()
		after := l.testsBehind(conditions.After)
		request.Only = slices.Concat(before, []*result.Result{subject}, after)
	}
	return request
}

// withSteadyHashSeed returns an environment in which Python's hash seed is not left to chance.
func withSteadyHashSeed(env process.Env) process.Env {
	return env.With(triage.HashSeedVariable + "=" + cmp.Or(pinnedHashSeed(env), strconv.Itoa(triage.SteadyHashSeed)))
}

// pinnedHashSeed returns the hash seed that the user has chosen, or "" if they leave it to chance.
func pinnedHashSeed(env process.Env) string {
	seed := env.Get(triage.HashSeedVariable)
	if seed == "random" {
		return ""
	}
	return seed
}

// leversIn returns the levers that a trial showed the runner to have. A hash seed that the user
// has pinned is no source of chance, so it is offered only to conditions that ask for another.
func (l *Lab) leversIn(trial finishedTrial, conditions triage.Conditions) []triage.Lever {
	_, asksForSeed := conditions.Seeds[triage.HashSeed]
	if pinnedHashSeed(l.Env) == "" || asksForSeed {
		return trial.Levers
	}
	return slices.DeleteFunc(slices.Clone(trial.Levers), func(lever triage.Lever) bool { return lever == triage.HashSeed })
}
