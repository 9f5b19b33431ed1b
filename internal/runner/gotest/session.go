package gotest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/confirm"
	"sickbay/internal/process"
	"sickbay/internal/report/gotest"
	"sickbay/internal/result"
	"sickbay/internal/runner"
)

// A session is one user's command, and all the runs made for it.
type session struct {
	spec     runner.Spec
	goTool   string
	args     arguments
	packages []string // patterns

	listed []*source
	choice
	// split is the digest of the spec's, and divided means that it gave some packages to other shards.
	split   string
	divided bool
}

func newSession(ctx context.Context, spec runner.Spec, goTool string, args arguments, packages []string) (*session, error) {
	s := &session{spec: spec, goTool: goTool, args: args, packages: packages}
	defaults, err := s.ask(ctx, "env", "GOFLAGS") // which "go env -w" can set too
	if err != nil {
		return nil, err
	}
	for field := range strings.FieldsSeq(string(defaults)) {
		s.args.defaults = append(s.args.defaults, parseArguments([]string{strings.Trim(field, `"'`)}).flags...)
	}
	if err := s.choose(ctx); err != nil || spec.Split == nil {
		return s, err
	}
	return s, s.divide(ctx)
}

// ask returns the output of a go command that runs no tests.
func (s *session) ask(ctx context.Context, verb string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	args = s.spec.Launch(slices.Concat([]string{s.goTool, verb}, s.args.typed("C"), args)...).Args
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.spec.Repo.Dir, s.spec.Env.With("PWD="+s.spec.Repo.Dir), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w %s", verb, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// stream runs "go test" and reads its events as they come.
func (s *session) stream(ctx context.Context, args []string, observe func([]byte, gotest.Event)) ([]*result.Unit, int, error) {
	var events gotest.Stream
	r, w := io.Pipe()
	read := make(chan error)
	go func() {
		err := events.Consume(r, observe)
		_ = r.Close()
		read <- err
	}()
	cmd := s.spec.Launch(append([]string{s.goTool, "test"}, args...)...)
	cmd.Stdout = w
	code, err := process.Run(ctx, cmd)
	_ = w.Close()
	return withDamage(&events, <-read), code, err
}

// withDamage returns a stream's units, and one more if it could not be read to its end.
func withDamage(events *gotest.Stream, damage error) []*result.Unit {
	units := events.Units()
	if damage != nil {
		units = append(units, &result.Unit{Errors: []result.Error{{Message: "the output of go test could not be read: " + damage.Error()}}})
	}
	return units
}

// annotate adds to the units of a run of some packages what only the source can tell.
// It leaves it unread where that could change nothing.
func (s *session) annotate(ctx context.Context, units []*result.Unit, packages, leftOut []string) error {
	for _, u := range units {
		u.Partial = slices.ContainsFunc(s.only, func(r *result.Result) bool { return r.Scope == u.Name && s.waits(r, packages) })
	}
	failed := slices.ContainsFunc(units, func(u *result.Unit) bool {
		return len(u.Remarks) > 0 || slices.ContainsFunc(u.Results, (*result.Result).Fails)
	})
	if len(s.spec.Rules) == 0 || !failed && len(leftOut) == 0 {
		return nil
	}
	sources, err := s.sources(ctx)
	for _, u := range units {
		if i := slices.IndexFunc(sources, func(src *source) bool { return src.ImportPath == u.Name }); i >= 0 {
			sources[i].consult(u)
			s.bookSkips(u, sources[i], leftOut)
		}
	}
	return err
}

func (s *session) skipFlag(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	users, _ := s.args.value("skip")
	return []string{"-skip=" + pattern(users, names)}
}

// Planned returns the import paths of the command's packages.
func (s *session) Planned(ctx context.Context) (names []string, err error) {
	if s.narrowed {
		return s.chosenPackages(), nil
	}
	sources, err := s.sources(ctx)
	for _, src := range sources {
		names = append(names, src.ImportPath)
	}
	return names, err
}

// Rerun runs some packages with the user's flags.
func (s *session) Rerun(ctx context.Context, step confirm.Step) ([]*result.Unit, int, error) {
	leftOut := s.skipped(step.Units)
	names := slices.Clone(leftOut)
	for _, t := range step.Without {
		names = append(names, t.Name())
	}
	overrides := slices.Concat([]string{"-json"}, s.skipFlag(names), s.runFlag(step.Units), s.asideFlags())
	if step.Seed != "" && s.args.has("shuffle") {
		overrides = append(overrides, "-shuffle="+step.Seed)
	}
	units, code, err := s.stream(ctx, s.args.with(s.patterns(step.Units), overrides...), nil)
	if err != nil {
		return nil, 0, err
	}
	return units, code, s.annotate(ctx, units, step.Units, leftOut)
}

// patterns returns the arguments that ask for some of the command's packages.
func (s *session) patterns(importPaths []string) []string {
	if slices.Contains(importPaths, "command-line-arguments") { // the package that a list of files makes
		return s.packages
	}
	return importPaths
}

// asideFlags turn the cache off, and send the files that the user asked for to
// the scratch folder. Those flags stay on, since TestMain may check its coverage.
func (s *session) asideFlags() (flags []string) {
	flags = []string{"-failfast=false"} // so that one run shows all there is
	if !s.args.has("count") {           // any count turns the cache off
		flags = append(flags, "-count=1")
	}
	for _, name := range fileFlags {
		if file, _ := s.args.value(name); file != "" {
			flags = append(flags, "-"+name+"="+filepath.Join(s.spec.Scratch, name))
		}
	}
	if s.args.has("outputdir") || s.args.on("artifacts") {
		flags = append(flags, "-outputdir="+s.spec.Scratch)
	}
	// A profile makes go test keep the binary, by default in the working directory.
	if slices.ContainsFunc([]string{"o", "cpuprofile", "memprofile", "blockprofile", "mutexprofile"}, s.args.has) {
		flags = append(flags, "-o="+s.spec.Scratch+string(filepath.Separator))
	}
	return flags
}
