package cargo

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
)

// oldestCargo is the first version that has --config.
const oldestCargo = "1.63.0"

// cargoTest is the tool "cargo test".
type cargoTest struct{}

func (cargoTest) parse(all []string) (command, bool) {
	c, isCargo := parseCommand(all)
	return c, isCargo && (c.verb[0] == "test" || c.verb[0] == "t")
}

func (cargoTest) armShim(a *arming.Arming, handOver string) {
	a.Shim("cargo", `case " $* " in *" test "* | *" t "*) `+handOver+` ;; esac`)
}

func (cargoTest) failureCode() int { return testsFailed }

// A session is one run of "cargo test" through the wrapper.
type session struct {
	task
	wrapper   *wrapper
	catalogue catalogue
	version   string

	found    result.Builder
	warnings []string
	// toldOfFailure means that Cargo was given an exit code other than 0.
	toldOfFailure bool
	// divided holds the scopes of each workspace that was split among shards.
	divided []*[]string
}

func (cargoTest) execute(ctx context.Context, t task) (runner.CommandResult, error) {
	s := &session{task: t, catalogue: catalogue{spec: t.Spec}}
	if err := s.prepare(ctx); err != nil {
		return t.runUnrecorded(ctx, err)
	}
	defer s.wrapper.close()

	outcome, err := s.wrapper.supervise(ctx, t.Launch(s.commandLine()...), func(c call) error { return s.serve(ctx, c) })
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	return s.finish(outcome), nil
}

// prepare makes the wrapper, or says why Cargo cannot be given one.
func (s *session) prepare(ctx context.Context) error {
	var err error
	if s.version, err = s.requireVersion(ctx, s.command.toolchain(), oldestCargo); err != nil {
		return err
	}

	before := words(s.command.program)
	dir := absIn(s.Repo.Dir, before.value("-C"))
	config, err := readConfiguration(dir, s.variables(), before.with(s.command.options...).values("--config"))
	if err != nil {
		return err
	}
	if s.command.verb[0] == "t" && len(config.aliasT) > 0 && config.aliasT[0] != "test" {
		return fmt.Errorf(`"cargo t" is an alias for %q; type that instead`, strings.Join(config.aliasT, " "))
	}
	s.wrapper, err = newWrapper(s.Scratch, config, s.variables())
	return err
}

// commandLine returns the user's command with what makes Cargo call the wrapper.
func (s *session) commandLine() []string {
	c := s.command
	var overrides words
	for _, override := range s.wrapper.overrides {
		overrides = overrides.with("--config", override)
	}
	// Once there is a --config after the verb, Cargo forgets those before it. An alias may end in "--", so before is safer.
	if c.options.value("--config") != "" {
		c.options = c.options.with(overrides...)
	} else {
		c.program = words(c.program).with(overrides...)
	}

	variables := words(s.wrapper.variables)
	if s.aside {
		c.harness = c.harness.withoutValued("--logfile")
	}
	if s.workers > 0 {
		c.harness = c.harness.withoutValued("--test-threads")
		variables = variables.with("RUST_TEST_THREADS=" + strconv.Itoa(s.workers))
	}
	if len(variables) == 0 {
		return c.words()
	}
	return slices.Concat([]string{"env"}, variables, c.words()) // A launcher may set the same variables.
}

// finish returns what the whole run has shown.
func (s *session) finish(outcome supervised) runner.CommandResult {
	for _, trouble := range outcome.troubles {
		s.found.Fail("", "sickbay could not follow cargo's tests", trouble.Error())
	}
	if outcome.bypassed {
		s.noteUnrecorded("", "cargo ran tests without sickbay's wrapper", "")
	}
	if outcome.exitCode != 0 && !s.toldOfFailure && !outcome.bypassed && len(outcome.troubles) == 0 {
		message := fmt.Sprintf("cargo exited with code %d for something besides tests, such as the build", outcome.exitCode)
		s.found.Fail("", message, "")
	}

	ran := runner.CommandResult{
		Part:         result.Part{Report: s.found.Report, ExitCode: &outcome.exitCode, Proof: result.Muted},
		Warnings:     s.warnings,
		DataOnStdout: strings.HasPrefix(s.command.options.value("--message-format"), "json"),
	}
	if s.split != nil {
		// Shards make up one suite only if they agree on the targets, and on the filters that pick tests from them.
		lists := [][]string{slices.Concat(s.command.options, s.command.harness)}
		for _, scopes := range s.divided {
			lists = append(lists, *scopes)
		}
		ran.Split = s.split.Digest(lists...)
		ran.Sharded = true
	}
	return ran
}

func (s *session) noteUnrecorded(scope, message, detail string) {
	s.found.Unrecorded = append(s.found.Unrecorded, result.Error{Scope: scope, Message: message, Detail: detail})
}

// reproduce knows no command for a doctest, whose name cannot be given to rustdoc.
func (cargoTest) reproduce(c command, trial runner.Trial) []string {
	c.harness, _ = withoutFilters(c.harness)
	if trial.Workers > 0 {
		c.harness = c.harness.withoutValued("--test-threads").with("--test-threads=" + strconv.Itoa(trial.Workers))
	}
	if seed := seedOfTrial(trial.Lasting, trial.Only); seed != "" {
		c.options = c.options.with("--config", "env."+unlocking+`="1"`)
		c.harness = shuffled(c.harness, seed)
	}
	c.harness = c.harness.with("--exact")
	for _, r := range trial.Only {
		if isDoctest(r) {
			return nil
		}
		c.harness = c.harness.with(r.Name())
	}
	return c.words()
}
