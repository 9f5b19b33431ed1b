package triage_test

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A cause returns the subject's message, or "", given the tests that ran before it.
type cause = func(w *world, c triage.Conditions, before ...string) string

// A world is a suite with a planted cause. Its subject is the test at a position, and the others are named by theirs.
type world struct {
	size, subject int
	fails         cause
	// calls counts the subject's runs, trials the starts of the runner, and round the subject's runs in this process.
	calls, trials, round int
	// repeats means that its command is like go test -count=2.
	repeats bool
	// seedOnly means that the runner can be given no order but by a seed, and stuck that not even a seed moves a test.
	seedOnly, stuck bool
	levers          []triage.Lever
	// changes says what each test leaves changed, and victims which other tests fail after which.
	changes map[string][]triage.SharedState
	victims map[string]string
	random  *rand.Rand
	// Each trial moves the clock on by its cost. Stop is called in the trial of a number, or when the box is used up.
	cost, elapsed, box time.Duration
	stopAt             int
	stop               func()
}

func ref(i int) triage.Ref { return triage.Ref{Path: []string{fmt.Sprint("t", i)}} }

func number(r triage.Ref) int { n, _ := strconv.Atoi(r.Path[0][1:]); return n }

func (w *world) order(c triage.Conditions) []triage.Ref {
	tests := slices.Concat(c.Before, []triage.Ref{ref(w.subject)}, c.After)
	if c.Suite {
		tests = nil
		for i := range w.size {
			tests = append(tests, ref(i))
		}
	}
	tests = slices.DeleteFunc(tests, func(r triage.Ref) bool { return number(r) >= w.size })
	if w.seedOnly || w.stuck {
		slices.SortFunc(tests, func(a, b triage.Ref) int { return number(a) - number(b) })
	}
	if c.Seed != "" && !w.stuck && (c.Suite || w.seedOnly) { // The seed decides, and a subset keeps its order.
		place := func(r triage.Ref) int { return int(crc32.ChecksumIEEE([]byte(c.Seed+r.Path[0])) * 2654435761 >> 8) }
		slices.SortFunc(tests, func(a, b triage.Ref) int { return place(a) - place(b) })
	}
	return tests
}

func (w *world) Try(_ context.Context, c triage.Conditions) (o triage.Observation, _ error) {
	w.elapsed += w.cost
	if w.trials++; w.trials == w.stopAt || w.box > 0 && w.elapsed > w.box {
		w.stop()
	}
	tests := w.order(c)
	i := slices.IndexFunc(tests, ref(w.subject).Is)
	if len(c.Before) > 0 && c.Apart {
		i = len(tests) - 1
	}
	o.Earlier, o.Later, o.Outcome = tests[:i], tests[i+1:], result.Passed
	o.Repeats, o.Levers = w.repeats, w.levers

	var before []string
	for position, test := range tests {
		name := test.Path[0]
		if polluter, isVictim := w.victims[name]; isVictim && slices.Contains(before, polluter) {
			o.OthersFailed = append(o.OthersFailed, test)
		}
		if position == i {
			w.runRounds(c, before, &o)
		}
		if w.leavesItsMark(test, c, &o) {
			before = append(before, name)
		}
	}
	return o, nil
}

// leavesItsMark notes a test's changes, and reports whether the first, which is the one that matters, reaches later tests.
func (w *world) leavesItsMark(test triage.Ref, c triage.Conditions, o *triage.Observation) bool {
	states := w.changes[test.Path[0]]
	for _, state := range slices.Backward(states) {
		if state.Kind == triage.File {
			o.Left = append(o.Left, state.Name)
		} else if c.Watch {
			o.Changes = append(o.Changes, triage.SharedStateChange{SharedState: state, By: test, File: "a.py", Line: number(test)})
		}
	}
	if len(states) == 0 {
		return !c.Apart
	}
	return !slices.Contains(c.Undo, states[0]) && (!c.Apart || states[0].Kind == triage.File)
}

func (w *world) runRounds(c triage.Conditions, before []string, o *triage.Observation) {
	for w.round = 0; w.round < c.RoundsInProcess(); w.round++ {
		w.calls++
		inRound := c
		inRound.Seeds = maps.Clone(c.Seeds)
		for source := range c.Seeds {
			inRound.Seeds[source] += w.round
		}
		message := w.fails(w, inRound, before...)
		o.Rounds = append(o.Rounds, message != "")
		if message != "" {
			o.Outcome, o.Failures = result.Failed, []result.Failure{{Message: message}}
		}
	}
}

func (*world) Command(triage.Conditions) []string { return nil }

var pace = triage.Pace{Now: func() time.Time { return time.Time{} }, Report: func(triage.Progress) {}}

func (w *world) triage(ctx context.Context, plan triage.Brief) triage.Note {
	plan.Pace, plan.Test, plan.Repeat, plan.Shuffles = pace, ref(w.subject), cmp.Or(plan.Repeat, 100), 15
	w.box = cmp.Or(w.box, time.Hour)
	plan.Box = w.box
	plan.Now = func() time.Time { return time.Time{}.Add(w.elapsed) }
	if w.stop == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		w.stop = cancel
	}
	if w.random == nil {
		w.random = rand.New(rand.NewPCG(1, 2)) // A single triage can be unlucky, so its luck is always the same.
	}
	if plan.Here == nil {
		plan.Here = map[string]string{"timeZone": "UTC", "cpus": "8", "os": "linux"}
	}
	note, err := triage.Run(ctx, w, plan)
	if err != nil {
		panic(err)
	}
	return note
}
