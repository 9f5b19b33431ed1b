package gradle

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

// An action is what becomes of a test, in the words of the hook protocol.
type action string

const (
	run  action = "run"
	mute        = action(rule.Mute)
	hold        = action(runner.Hold)
	skip        = action(rule.Skip)
	omit        = action(runner.Omit)
)

func (a action) leavesOut() bool { return a == skip || a == omit }

// wishes are what a job asks of Gradle, in one form for all kinds of run.
type wishes struct {
	repo    checkout.Repo
	rules   []*rule.Rule
	matches *rule.Matches
	// others is the action for a test that no rule picks.
	others action
	// only holds the tests that a run of sickbay's own is kept to. Each of them has a rule.
	only    []*result.Result
	listing bool
	split   *shard.Split
	trial   *runner.Trial
	// lasting, if set, is a folder that outlasts a listing and the trials that follow it.
	lasting string
}

// readWishes returns the wishes in the folder of an armed command.
func readWishes(folder string) (wishes, error) {
	order, err := relay.ReadInstruction(folder)
	if err != nil {
		return wishes{}, err
	}
	return newWishes(order), nil
}

func newWishes(order relay.Instruction) wishes {
	w := wishes{repo: checkout.Repo{Root: order.Root, Dir: order.Root}, others: run, split: order.Split, trial: order.Trial}
	w.lasting = order.Lasting
	switch {
	case order.Run != nil:
		w.follow(*order.Run)
	case order.List != nil:
		w.follow(*order.List)
		w.listing = true
	case order.Only != nil:
		w.keepTo(order.Only.Tests)
	case order.Trial.Only != nil:
		w.keepTo(order.Trial.Only)
	default:
		w.others = hold
	}
	w.matches = rule.Match(w.rules, nil)
	return w
}

func (w *wishes) follow(request runner.RunRequest) {
	w.rules = request.Rules
	if request.Others != runner.Leave {
		w.others = action(request.Others)
	}
}

func (w *wishes) keepTo(tests []*result.Result) {
	w.only = tests
	w.others = omit
	for _, test := range tests {
		w.rules = append(w.rules, &rule.Rule{Selector: rule.Selector{Test: test.ID()}, Action: rule.Action(hold)})
	}
}

// isAside reports whether sickbay started the run for its own purposes.
func (w wishes) isAside() bool { return w.listing || w.only != nil || w.trial != nil }

// preparesTrials reports whether the run is a listing that trials will follow.
func (w wishes) preparesTrials() bool { return w.listing && w.lasting != "" }

// mustRun reports whether a task's earlier pass would be no answer.
func (w wishes) mustRun() bool { return w.isAside() || w.split != nil || w.others == omit }

func (w wishes) mayMute() bool { return len(w.rules) > 0 || w.others != run }

func (w wishes) mayLeaveOut() bool {
	return w.mustRun() || slices.ContainsFunc(w.rules, func(q *rule.Rule) bool { return q.Action == rule.Skip })
}

// actionFor returns the action for a test of a module. Its name may not be complete yet, so a rule
// may also have it with the module's folder first. The gate catches a rule that then turns out not to fit.
func (w wishes) actionFor(r *result.Result, module string) action {
	if len(w.rules) == 0 {
		return w.others
	}
	withModule := *r
	withModule.Path = slices.Concat([]string{w.repo.Locate(module)}, r.Path)
	positions := slices.Concat(w.matches.Picking(r), w.matches.Picking(&withModule))
	if len(positions) == 0 {
		return w.others
	}
	return action(w.rules[slices.Min(positions)].Action)
}
