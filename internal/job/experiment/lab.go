// Package experiment makes the experiments of package triage with a real runner, and
// keeps their results in a history. Its runs are never recorded as runs.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"
	"sickbay/internal/report/scan"
)

// A Lab is a test command, ready for trials.
type Lab struct {
	recorder.Connection
	Suite api.InSuite
	Pace  triage.Pace

	spec    runner.Spec
	runner  labRunner
	secrets secrets
	aliases aliases
	scratch string
	subject *result.Result
	// selector picks the subject, and no other test.
	selector rule.Selector
	// kept is the folder for failures' logs and traces, and logs is how many it has.
	kept string
	logs int
	// usual is how long the last clean trial of each kind took, and patience the least that another is given.
	usual    map[string]time.Duration
	patience time.Duration
}

// A labRunner is a runner that can do all that experiments need.
type labRunner interface {
	runner.Lister
	runner.Experimenter
}

// Open readies a lab for a command.
func (l *Lab) Open(command, runners []string) (err error) {
	if slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, redact.Mark) }) {
		// Run as it is, it would fail for want of the secret, and that would be held against the test or its fix.
		return errors.New("the command has " + redact.Mark + " where a secret was taken out of a note; put the secret back")
	}
	l.secrets = secretsOf(l.Env, command)
	chosen, err := choose.Choose(l.Repo.Dir, command, runners, nil)
	if err != nil {
		return l.secrets.inError(err)
	}
	var able bool
	l.runner, able = chosen.Runner.(labRunner)
	if !able {
		return errors.New("experiments need a runner whose tests sickbay can choose; if this command starts one, name it with --runner")
	}
	l.spec = runner.Spec{Command: command, Launcher: chosen.Launcher, Repo: l.Repo, Env: l.Env}
	l.usual, l.patience = map[string]time.Duration{}, time.Minute
	l.kept = filepath.Join(l.Repo.Own(), "triage", l.Now().UTC().Format("20060102-150405-")+model.NewID("", 2))
	l.scratch, err = os.MkdirTemp("", "sickbay-")
	return err
}

// Close removes all but what failures left.
func (l *Lab) Close() error { return os.RemoveAll(l.scratch) }

// A trial is one that has been made.
type trial struct {
	result.Part
	output, folder string
	hung, repeats  bool
}

// execute makes a trial.
func (l *Lab) execute(ctx context.Context, request runner.Trial) (trial, error) {
	return l.inFreshFolder(request.Spec, func(spec runner.Spec, folder string) (runner.TrialResult, error) {
		request.Spec = spec
		request.Keep = filepath.Join(folder, "kept")
		return l.runner.Try(ctx, request)
	})
}

// inFreshFolder calls the runner with its output kept, and with a folder that lasts until the next call.
func (l *Lab) inFreshFolder(spec runner.Spec, call func(runner.Spec, string) (runner.TrialResult, error)) (t trial, err error) {
	t.folder = filepath.Join(l.scratch, "trial")
	spec.Scratch = filepath.Join(t.folder, "own")
	if err := cmp.Or(os.RemoveAll(t.folder), os.MkdirAll(spec.Scratch, 0o700)); err != nil {
		return t, err
	}
	var output scan.SharedText
	spec.Stdout, spec.Stderr = &output, &output
	e, err := call(spec, t.folder)
	t.Part, t.output, t.repeats = e.Part, output.String(), e.Repeats
	t.BlockOnUnrecorded()
	l.learnAliases(t.Results)
	return t, l.secrets.inError(err)
}

var errHung = errors.New("hung")

// watch makes a trial, and ends it if it takes far longer than the last clean one of its kind. A
// hang is a flake too, which would otherwise use all the time up and leave only clean runs behind.
func (l *Lab) watch(ctx context.Context, kind string, spec runner.Trial) (trial, error) {
	const slack = 20
	usual, known := l.usual[kind]
	limit, start := max(slack*usual, l.patience), time.Now()
	if known {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errHung)
		defer cancel()
	}
	t, err := l.execute(ctx, spec)
	if t.hung = errors.Is(context.Cause(ctx), errHung); t.hung {
		message := fmt.Sprintf("the run timed out after %s, where the last clean one took %s", limit.Round(time.Second), usual.Round(time.Millisecond))
		t.Errors, err = slices.Insert(t.Errors, 0, result.Error{Message: message}), nil
	} else if len(t.Errors) == 0 && !slices.ContainsFunc(t.Results, (*result.Result).Fails) {
		l.usual[kind] = time.Since(start)
	}
	return t, err
}

// trouble says in a few lines what went wrong in a trial besides tests, if anything did.
func (l *Lab) trouble(t trial) string {
	if len(t.Errors) == 0 {
		return ""
	}
	e := t.Errors[0]
	return l.secrets.inText(strings.TrimSpace(e.Message + "\n" + cmp.Or(e.Detail, t.output)))
}

func (l *Lab) specFor(c triage.Conditions) runner.Trial {
	spec := runner.Trial{Spec: l.spec, Subject: l.subject, Seed: c.Seed, Workers: c.Workers, Twice: c.Twice}
	if c.Typed != nil {
		spec = runner.Trial{Spec: l.spec, Subject: l.subject, AsTyped: true, Twice: c.Twice}
		spec.Command = c.Typed
	} else if !c.Suite {
		subject := triage.RefTo(l.subject).Result()
		spec.Only = slices.Concat(l.testsBehind(c.Before), []*result.Result{subject}, l.testsBehind(c.After))
	}
	spec.Env = spec.Env.With(variables(c, spec.Env)...)
	return spec
}

// Try implements triage.Lab.
func (l *Lab) Try(ctx context.Context, c triage.Conditions) (o triage.Observation, _ error) {
	if err := c.Check(); err != nil {
		return o, err
	}
	var t trial
	var err error
	if confine(c, func() { t, err = l.watch(ctx, fmt.Sprint(c, c.Before, c.After, c.Typed), l.specFor(c)) }); err != nil {
		if c.Typed != nil { // such a command is only a guess
			return triage.Observation{Outcome: result.Skipped}, nil
		}
		return o, err
	}
	o.Outcome, o.Trouble = result.Skipped, l.trouble(t)
	o.Repeats = t.repeats
	company, _ := triage.CompanyOf(l.subject, t.Orderings)
	o.Company = triage.Company{Earlier: l.aliasesOf(company.Earlier), Beside: l.aliasesOf(company.Beside), Later: l.aliasesOf(company.Later)}
	var left []string
	for _, r := range t.Results {
		if r.Project == l.subject.Project && r.Within(l.subject.Test) {
			o.Outcome, o.Failures, left = min(o.Outcome, r.Outcome), append(o.Failures, r.Failures()...), append(left, r.Attachments()...)
			switch {
			case r.Equal(l.subject.Test):
			case r.Outcome == result.Skipped:
				o.SkippedCases = append(o.SkippedCases, l.secrets.inProse(r.Name()))
			case r.Outcome < result.Passed:
				o.FailedCases = append(o.FailedCases, l.secrets.inProse(r.Name()))
			}
		}
	}
	if t.hung && o.Outcome == result.Skipped && !c.Suite && len(c.Before)+len(c.After) == 0 { // it can have been no other test
		o.Outcome = result.Failed
	}
	if o.Outcome < result.Passed && o.Trouble != "" { // as a panic's stack is
		o.Failures = append(o.Failures, result.Failure{Message: o.Trouble})
	}
	if o.Outcome < result.Passed {
		for i, f := range o.Failures {
			o.Failures[i].Message, o.Failures[i].Detail = l.secrets.inText(f.Message), l.secrets.inText(f.Detail)
		}
		o.Files, err = l.keep(c.String(), t, o.Failures, left)
	}
	return o, err
}

// keep writes a failure's log, moves what else it left beside that, and returns their names. It keeps only the first few.
func (l *Lab) keep(conditions string, t trial, failures []result.Failure, left []string) (files []string, _ error) {
	const mostLogs = 20
	if l.logs++; l.logs > mostLogs {
		return nil, nil
	}
	log := []string{l.subject.String() + ", " + conditions}
	for _, f := range failures {
		log = append(log, f.Text())
	}
	name := filepath.Join(l.kept, fmt.Sprint("failure-", l.logs))
	text := l.secrets.inText(strings.Join(append(log, t.output), "\n\n"))
	if err := cmp.Or(l.Repo.MakeOwn(), os.MkdirAll(l.kept, 0o777), os.WriteFile(name+".log", []byte(text), 0o666)); err != nil {
		return nil, fmt.Errorf("keeping a failure's log: %w", err)
	}
	folder := filepath.Join(t.folder, "kept")
	if len(left) > 0 && os.CopyFS(name, os.DirFS(folder)) == nil {
		if err := l.secrets.inFiles(name); err != nil {
			return nil, fmt.Errorf("stripping secrets from what a failure left: %w", err)
		}
		for _, path := range left {
			if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
				files = append(files, filepath.Join(name, inside))
			}
		}
	}
	files = append(files, name+".log")
	for i := range files {
		files[i], _ = filepath.Rel(l.Repo.Dir, files[i]) // both are absolute
	}
	return files, nil
}

// Command implements triage.Lab.
func (l *Lab) Command(c triage.Conditions) []string {
	r, knows := l.runner.(runner.Reproducer)
	if !knows || c.Suite || c.Load {
		return nil
	}
	return r.Reproduce(l.specFor(c))
}
