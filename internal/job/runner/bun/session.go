package bun

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/runner"
)

// unitName is that of the only unit.
const unitName = "bun test"

// A session is one request's command, and the runs that are made of it.
type session struct {
	spec  runner.Spec
	typed command
	// repo has the folder that Bun works in, which --cwd may change.
	repo   checkout.Repo
	config config

	// choice and first are those of the user's own run.
	choice choice
	first  *result.Unit
}

func newSession(spec runner.Spec) *session {
	s := &session{spec: spec, repo: spec.Repo}
	s.typed, _ = parseCommand(spec.Command[spec.Launcher:])
	s.repo.Dir = spec.Repo.Abs(cmp.Or(s.typed.value("--cwd"), "."))

	// There need be no config, and Bun will say what is wrong with one that cannot be read.
	text, _ := os.ReadFile(s.repo.Abs(cmp.Or(s.typed.value("--config", "-c"), "bunfig.toml")))
	s.config = config(text)
	return s
}

// fixSeed gives a seed to a command that shuffles, since Bun's report does not say which one it drew.
func (s *session) fixSeed() {
	shuffles := s.typed.has("--randomize") || s.config.get("randomize") == "true"
	if shuffles && s.usersRun().seed() == "" {
		s.typed = s.typed.with("--seed=" + strconv.FormatUint(uint64(rand.Uint32()), 10))
	}
}

// A setup says how Bun is to be started.
type setup struct {
	command command
	config  config
	// aside marks a run of sickbay's own, which prints nothing and leaves the user's files alone.
	aside bool
	// watchesTeardowns marks a run that is to tell the failure of an afterEach hook from that of its test.
	watchesTeardowns bool
}

func (u setup) seed() string { return cmp.Or(u.command.value("--seed"), u.config.get("seed")) }

func (s *session) usersRun() setup { return setup{command: s.typed, config: s.config} }

// confirmingRun keeps the user's coverage thresholds, and shows all the failures that there are.
func (s *session) confirmingRun() setup {
	return setup{command: s.typed.without(reportFlags...).without("--bail"), config: s.config, aside: true}
}

// partialRun is for a run of some tests, which no threshold is meant for.
func (s *session) partialRun() setup {
	u := s.confirmingRun()
	u.command = u.command.without(coverageFlags...).without("--shard")
	u.config = u.config.without("coverage", "coverageThreshold")
	return u
}

// plainRun is a partialRun in which each test runs once, in its usual order.
func (s *session) plainRun() setup {
	u := s.partialRun()
	u.command = u.command.without(slices.Concat(repeatFlags, shuffleFlags)...)
	u.config = u.config.without("retry", "rerunEach", "randomize", "seed")
	return u
}

func (s *session) trialRun(trial runner.Trial) setup {
	if trial.AsTyped {
		return s.partialRun()
	}
	u := s.plainRun()
	if trial.Seed != "" {
		u.command = u.command.with("--randomize", "--seed="+trial.Seed)
	}
	if trial.Workers > 0 && u.command.has("--parallel") {
		u.command = u.command.with("--parallel=" + strconv.Itoa(trial.Workers))
	}
	return u
}

// list returns the whole suite, with each test skipped.
func (s *session) list(ctx context.Context) (*finishedRun, error) {
	return s.start(ctx, s.plainRun(), choice{only: []result.Test{}})
}

// runChoice runs the chosen tests. An omitted one has no result, unless it ran for sharing a name with one of those, and failed.
func (s *session) runChoice(ctx context.Context, u setup, chosen choice) (*finishedRun, error) {
	ran, err := s.start(ctx, u, chosen)
	if err != nil {
		return nil, err
	}
	if err := s.runNamesakes(ctx, ran, chosen); err != nil {
		return nil, err
	}

	for _, r := range ran.Results {
		r.Withheld = r.Outcome == result.Skipped && holds(chosen.skipped, r.Test)
	}
	ran.Results = slices.DeleteFunc(ran.Results, func(r *result.Result) bool {
		return chosen.leavesOut(r.Test) && !r.Fails() && !holds(chosen.skipped, r.Test)
	})
	ran.Ordering = orderingOf(ran.Results, u)
	return ran, nil
}

// runNamesakes runs the tests that were left out only because they share a name with one that had to be.
func (s *session) runNamesakes(ctx context.Context, ran *finishedRun, chosen choice) error {
	excluded := chosen.excluded()
	byFile := map[string]*finishedRun{}
	for _, r := range ran.Results {
		sharesName := func(test result.Test) bool { return matchedName(test) == matchedName(r.Test) }
		if r.Outcome != result.Skipped || chosen.leavesOut(r.Test) || !slices.ContainsFunc(excluded, sharesName) {
			continue
		}
		if slices.ContainsFunc(excluded, func(test result.Test) bool { return areTwins(test, r.Test) }) {
			ran.fail(r.Scope, "two tests are named "+r.Name()+", and Bun cannot leave out just one; rename one of them", "")
			continue
		}

		if byFile[r.Scope] == nil {
			file, err := s.start(ctx, s.partialRun(), chosen.inFile(r.Scope))
			if err != nil {
				return err
			}
			byFile[r.Scope] = file
			ran.Errors = append(ran.Errors, file.Errors...)
		}
		ran.takeResult(r, byFile[r.Scope])
	}
	return nil
}

func orderingOf(results []*result.Result, u setup) result.Ordering {
	ordering := result.Ordering{Name: Name, Seed: u.seed(), Order: map[string][]*result.Result{}}
	if ordering.Seed != "" {
		ordering.Replay = "--seed=" + ordering.Seed
	}
	for _, r := range results {
		worker := ""
		if u.command.has("--parallel") {
			worker = r.Scope // The report does not say which files shared a worker.
		}
		if r.Outcome != result.Skipped {
			ordering.Order[worker] = append(ordering.Order[worker], r)
		}
	}
	return ordering
}

// paths returns the arguments for some files. Bun takes one that does not start with a dot or a slash for a filter.
func (s *session) paths(scopes []string) []string {
	var paths []string
	for _, scope := range scopes {
		path := filepath.Join(s.repo.Root, scope)
		if relative, err := filepath.Rel(s.repo.Dir, path); err == nil {
			path = "./" + filepath.ToSlash(relative)
		}
		paths = append(paths, path)
	}
	return paths
}

// FirstUnits returns the user's own run.
func (s *session) FirstUnits() []*result.Unit { return []*result.Unit{s.first} }

// Planned returns the name of the only unit.
func (*session) Planned(context.Context) ([]string, error) { return []string{unitName}, nil }

// Rerun runs the user's command again.
func (s *session) Rerun(ctx context.Context, step confirm.Step) ([]*result.Unit, int, error) {
	if len(step.Without) > 0 && s.isOlderThan(ctx, marksUncaughtErrors) {
		message := "this version of Bun does not say whether the error of " + step.Without[0].Name() + " is its own, " +
			"so only a run in which it passes can excuse it; " + marksUncaughtErrors + " does"
		return []*result.Unit{{Name: unitName, Errors: []result.Error{{Message: message}}}}, result.UsualFailureCode, nil
	}

	chosen := s.choice
	chosen.failing = step.Without
	confirming := s.confirmingRun()
	confirming.watchesTeardowns = true
	again, err := s.runChoice(ctx, confirming, chosen)
	if err != nil {
		return nil, 0, err
	}
	if !again.Clean && len(again.Errors) == 0 && !slices.ContainsFunc(again.Results, (*result.Result).Fails) {
		message := fmt.Sprintf("Bun exited with code %d and no failed test, as for a missed coverage threshold", again.exitCode)
		again.fail("", message, strings.TrimSpace(again.output))
	}
	return []*result.Unit{again.Unit}, again.exitCode, nil
}
