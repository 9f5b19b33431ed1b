package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// runProbed makes one package's share of a trial with its binary, whose probe does what flags cannot.
func (s *session) runProbed(ctx context.Context, t runner.Trial, b testBinary, run quietRun) (packageTrial, error) {
	importPath := run.packages[0]
	request := s.probeRequest(t, b, importPath)
	variables, err := s.writeRequest(request)
	if err != nil {
		return packageTrial{}, err
	}
	// The race detector would otherwise sleep for a second at the end, and a log of the user's would take its reports.
	variables = append(variables, "GORACE=atexit_sleep_ms=0 "+s.task.Env.Get("GORACE")+" log_path=stderr")

	if len(request.Order) > 0 {
		run.order.shuffle = noShuffle
	}
	timeout := s.timeoutOf(request.Rounds)
	overrides := []string{countFlag(request.Rounds), "-timeout=" + timeout.String(), "-shuffle=" + run.order.shuffle}
	overrides = append(overrides, s.skipFlag(s.skippedNames(run.packages))...)
	if len(request.Order) == 0 || !s.probeChoosesAlone() {
		overrides = append(overrides, s.runFlag(run.packages)...)
	}
	cmd := s.binaryCommand(b, s.binaryArguments(run, overrides), variables)

	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout+killDelay)
		defer cancel()
	}
	var tried packageTrial
	tried.units, tried.exitCode, err = s.streamBinary(limited, cmd, importPath, run.show)
	if err != nil {
		return packageTrial{}, err
	}
	if err := s.annotate(ctx, tried.units, &run); err != nil {
		return tried, err
	}

	notices, err := readNotices(request.Notices)
	if err != nil {
		return tried, err
	}
	tried.Levers = s.probeLevers(t, b, notices)
	tried.Changes = s.changesIn(notices, b.contents, tried.units)
	return tried, nil
}

// probeChoosesAlone reports whether the probe's order is enough to keep a run to the chosen tests, with no -run. That is
// far quicker for many tests. It is not enough for subtests, nor behind -exec, which may keep the request from the probe.
func (s *session) probeChoosesAlone() bool {
	isSubtest := func(test *result.Result) bool { return !isSpec(test.Test) && len(test.Path) > 1 }
	return !slices.ContainsFunc(s.only, isSubtest) && !s.args.has("exec")
}

// probeRequest returns what a binary's probe is to do for a trial.
func (s *session) probeRequest(t runner.Trial, b testBinary, importPath string) plan.ProbeRequest {
	request := plan.ProbeRequest{
		Notices: filepath.Join(s.task.Scratch, "notices.jsonl"),
		Order:   s.functionsInOrder(importPath, t.Subject),
		Rounds:  s.roundsOf(t, importPath),
		Seeds:   map[string]int{},
		Watch:   b.watch,
	}
	for _, lever := range b.Seedable {
		if seed := t.Seeds[triage.Lever(lever)]; b.seeds && seed != 0 {
			request.Seeds[lever] = seed
		}
	}
	if b.watch {
		request.Standard = b.Standard
		for _, state := range t.Undo {
			request.Undo = append(request.Undo, plan.Shared{Kind: string(state.Kind), Name: state.Name})
		}
	}
	return request
}

// functionsInOrder returns the top-level tests that a package's chosen tests are in, in their order.
func (s *session) functionsInOrder(importPath string, subject *result.Result) []string {
	isElsewhere := func(test *result.Result) bool { return test.Scope != importPath }
	chosen := slices.DeleteFunc(slices.Clone(s.only), isElsewhere)

	// The tests that run Ginkgo's specs take the place of those specs, and go by one name that no function has.
	const specs = "specs of Ginkgo"
	functions := groupsInOrder(chosen, subject, func(test *result.Result) string {
		if isSpec(test.Test) {
			return specs
		}
		return functionOf(test)
	})
	if position := slices.Index(functions, specs); position >= 0 {
		isPlaced := func(host string) bool { return slices.Contains(functions, host) }
		hosts := slices.DeleteFunc(slices.Clone(s.source(importPath).testsThatMayRunSpecs()), isPlaced)
		functions = slices.Replace(functions, position, position+1, hosts...)
	}
	return functions
}

// writeRequest leaves a request for a probe, and returns the variables that its binary needs.
func (s *session) writeRequest(request plan.ProbeRequest) ([]string, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(s.task.Scratch, "plan.json")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(request.Notices); err != nil { // They would be those of the package before.
		return nil, err
	}

	variables := []string{plan.FileVariable + "=" + file}
	for lever, seed := range request.Seeds {
		variables = append(variables, plan.SeedVariable+lever+"="+strconv.Itoa(seed))
	}
	return variables, nil
}

// readNotices returns what a probe has reported. There is nothing if it never started.
func readNotices(file string) ([]plan.ProbeNotice, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var notices []plan.ProbeNotice
	for line := range bytes.Lines(text) {
		var notice plan.ProbeNotice
		// The last line is cut short if the process was killed while it wrote.
		if json.Unmarshal(line, &notice) == nil {
			notices = append(notices, notice)
		}
	}
	return notices, nil
}

// probeLevers returns the levers of a binary's probe, less those that a trial asked for and did not get.
func (s *session) probeLevers(t runner.Trial, b testBinary, notices []plan.ProbeNotice) []triage.Lever {
	if len(notices) == 0 {
		return nil
	}

	var levers []triage.Lever
	if b.seeds || len(t.Seeds) == 0 {
		for _, lever := range b.Seedable {
			levers = append(levers, triage.Lever(lever))
		}
	}
	// To the probe, all of a Ginkgo suite is one test.
	isAboutSpec := t.Subject != nil && isSpec(t.Subject.Test)
	if (b.watch || !t.Watch) && !isAboutSpec {
		levers = append(levers, triage.UndoChanges)
	}

	return slices.DeleteFunc(levers, func(lever triage.Lever) bool {
		return slices.ContainsFunc(notices, func(notice plan.ProbeNotice) bool { return notice.Failed == string(lever) })
	})
}
