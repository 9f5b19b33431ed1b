package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/gotest/ginkgo"
	"sickbay/internal/job/runner/gotest/gosource"
	"sickbay/internal/report/gojson"
)

// A session is one user's command, and all the runs made for it.
type session struct {
	spec     task
	goTool   string
	args     arguments
	packages []string // patterns

	// env is what "go env" says.
	env struct{ GOFLAGS, GOROOT, GOMODCACHE, GOMOD, GOWORK string }

	// firstUnits are those of the user's own run.
	firstUnits []*result.Unit

	listed []*source
	// imported holds the packages that tests' helpers come from, by import path.
	imported map[string]*gosource.Package
	// crashed holds the packages whose process has died in one of the session's runs.
	crashed map[string]bool
	// suites holds each package's Ginkgo suite, once it has run.
	suites map[string]*ginkgo.SpecSuite
	// matcher is what exactMatcher returns, once it has been asked.
	matcher *[]byte
	// notes are warnings that the runs have given cause for.
	notes []string
	choice
	// split is the digest of the spec's, and divided means that it gave some packages to other shards.
	split   string
	divided bool
}

func newSession(ctx context.Context, spec task, goTool string, args arguments, packages []string) (*session, error) {
	s := &session{
		spec: spec, goTool: goTool, args: args, packages: packages,
		imported: map[string]*gosource.Package{}, crashed: map[string]bool{}, suites: map[string]*ginkgo.SpecSuite{},
	}
	env, err := s.ask(ctx, "env", "-json", "GOFLAGS", "GOROOT", "GOMODCACHE", "GOMOD", "GOWORK") // which "go env -w" can set too
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(env, &s.env); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	for field := range strings.FieldsSeq(s.env.GOFLAGS) {
		s.args.defaults = append(s.args.defaults, parseArguments([]string{strings.Trim(field, `"'`)}).flags...)
	}
	if err := s.findSuites(ctx); err != nil {
		return nil, err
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
	cmd.Dir, cmd.Env, cmd.Stderr = s.spec.Repo.Dir, s.spec.Env.ForChild().With("PWD="+s.spec.Repo.Dir), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w %s", verb, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// stream runs "go test" and reads its events as they come.
func (s *session) stream(ctx context.Context, args []string, observe func([]byte, gojson.Line)) ([]*result.Unit, int, error) {
	var events gojson.Gatherer
	r, w := io.Pipe()
	read := make(chan error)
	go func() {
		err := events.Consume(r, observe)
		_ = r.Close()
		read <- err
	}()
	cmd := s.launch(append([]string{s.goTool, "test"}, args...))
	cmd.Stdout = w
	code, err := process.Run(ctx, cmd)
	_ = w.Close()
	return withDamage(&events, <-read), code, err
}

// withDamage returns a stream's units, and one more if it could not be read to its end.
func withDamage(events *gojson.Gatherer, damage error) []*result.Unit {
	units := events.Units()
	if damage != nil {
		units = append(units, &result.Unit{Errors: []result.Error{{Message: "the output of go test could not be read: " + damage.Error()}}})
	}
	return units
}

// FirstUnits returns the packages of the user's own run.
func (s *session) FirstUnits() []*result.Unit { return s.firstUnits }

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
	if obstacle := s.obstacleToLeavingOut(ctx, step.Without); obstacle != nil {
		return []*result.Unit{{Name: step.Units[0], Errors: []result.Error{*obstacle}}}, 1, nil
	}
	order := parseSeed(step.Seed)
	if !s.args.has("shuffle") {
		order.shuffle = ""
	}
	return s.runAside(ctx, request{packages: step.Units, without: step.Without, order: order})
}

// A request is one of sickbay's own runs.
type request struct {
	packages []string
	// without are tests to leave out, besides those that skip rules do.
	without []result.Test
	order   order
	flags   []string
}

// runAside makes a run that prints nothing, and leaves the user's files alone.
func (s *session) runAside(ctx context.Context, run request) ([]*result.Unit, int, error) {
	leftOut := s.skipped(run.packages)
	for _, t := range run.without {
		if t.Style == result.StyleGo {
			leftOut = append(leftOut, t.Name())
		}
	}
	choosing, err := s.choosingFlags(run.packages, leftOut)
	if err != nil {
		return nil, 0, err
	}
	overrides := slices.Concat([]string{"-json"}, choosing, s.asideFlags(), run.flags)
	if run.order.shuffle != "" {
		overrides = append(overrides, "-shuffle="+run.order.shuffle)
	}
	args := s.args
	args.rest = slices.Concat(s.ginkgoFlags(run), ginkgo.WithoutReports(args.rest))
	units, code, err := s.stream(ctx, args.with(s.patterns(run.packages), overrides...), nil)
	if err != nil {
		return nil, 0, err
	}
	return units, code, s.annotate(ctx, units, run, true)
}

// choosingFlags returns the flags that keep a run of some packages to the chosen tests, and that let it see Ginkgo's specs.
func (s *session) choosingFlags(packages, leftOut []string) ([]string, error) {
	overlay, err := s.overlayFlag(leftOut)
	if err != nil {
		return nil, fmt.Errorf("preparing the overlay for go test: %w", err)
	}
	return slices.Concat(s.skipFlag(leftOut), s.runFlag(packages), overlay), nil
}

// filesPackage is the import path of the package that a list of files makes.
const filesPackage = "command-line-arguments"

// patterns returns the arguments that ask for some of the command's packages.
func (s *session) patterns(importPaths []string) []string {
	if slices.Contains(importPaths, filesPackage) {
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
