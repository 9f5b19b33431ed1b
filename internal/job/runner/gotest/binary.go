package gotest

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sickbay/internal/job/runner/gotest/instrument"
)

// A recipe says what a test binary is built with, besides the probe and the command's own flags.
type recipe struct{ race, watch, seeds bool }

// A testBinary is the tests of one package, built once for a series of trials.
type testBinary struct {
	recipe
	contents
	// path is "" if the binary could not be built.
	path string
}

// startsBinaries reports whether trials can start test binaries themselves, and need no go test.
func (s *session) startsBinaries() bool {
	isForThisMachine := s.env.GOOS == runtime.GOOS && s.env.GOARCH == runtime.GOARCH
	canBeStarted := (isForThisMachine || s.args.has("exec")) && (s.task.Launcher == 0 || runtime.GOOS != "windows")
	runsOnlyTests := !s.args.has("bench") && !s.args.has("fuzz") && !s.args.runNoTests()

	release, _, _ := strings.Cut(s.env.GOVERSION, " ")
	takesProbe := version.Compare(release, instrument.OldestGo) >= 0 && s.args.value("compiler") != "gccgo"
	return s.task.Lasting != "" && canBeStarted && runsOnlyTests && takesProbe
}

// bestBinary returns a package's binary for a recipe. If that does not build, it does without watching and seeds,
// and then without the race detector. If nothing builds, the binary has no path, and go test has to say why.
func (s *session) bestBinary(ctx context.Context, importPath string, wanted recipe) (testBinary, error) {
	if !s.startsBinaries() || importPath == filesPackage {
		return testBinary{}, nil
	}
	for _, r := range slices.Compact([]recipe{wanted, {race: wanted.race}, {}}) {
		built, err := s.binary(ctx, importPath, r)
		if err != nil || built.path != "" {
			return built, err
		}
	}
	return testBinary{}, nil
}

// binary returns a package's binary for a recipe, and builds it the first time.
//
// The build has no -trimpath of its own, so the standard library and downloaded modules come from the user's build cache.
func (s *session) binary(ctx context.Context, importPath string, r recipe) (testBinary, error) {
	args := s.buildArguments(r)
	c, err := s.contentsOf(ctx, importPath, args)
	if err != nil || len(c.Own) == 0 {
		return testBinary{}, context.Cause(ctx)
	}
	r.seeds = r.seeds && len(c.Seedable) > 0

	files := s.overlayFiles(s.skippedNames([]string{importPath}))
	key := slices.Concat([]string{"binary", importPath, fmt.Sprint(r)}, args.typed(), slices.Sorted(maps.Keys(files)))
	built := testBinary{recipe: r, contents: c}
	built.path, err = remember(ctx, s, key, func(folder string) (string, error) {
		return s.build(ctx, built, files, folder)
	})
	return built, err
}

// build builds a binary into a folder, with some files in its overlay, and returns its path.
// That is "" if it does not build, which is an answer like any other, and is not to be sought again.
func (s *session) build(ctx context.Context, b testBinary, files map[string][]byte, folder string) (string, error) {
	builder := s
	if b.seeds && s.inModuleCache(s.env.GOROOT) {
		link := filepath.Join(folder, "goroot")
		if os.RemoveAll(link) != nil || os.Symlink(s.env.GOROOT, link) != nil {
			return "", nil //nolint:nilerr // Not every user of Windows may make a link.
		}
		builder = s.withToolchainAt(link)
	}
	if err := builder.addInstruments(files, b); err != nil {
		return "", err
	}
	overlay, err := builder.writeOverlay(folder, files)
	if err != nil {
		return "", err
	}

	importPath := b.Own[0].ImportPath
	output := filepath.Join(folder, path.Base(importPath)+".test"+s.env.GOEXE) // Some code knows by this name that it is tested.
	flags := s.buildArguments(b.recipe).typed()
	words := slices.Concat(flags, []string{"-c", "-o=" + output, "-vet=off", "-cover=false", overlay, importPath})
	if _, err := builder.runGo(ctx, "test", words...); err != nil {
		return "", nil //nolint:nilerr // go test will say what is wrong, if it is the user's code.
	}
	return output, nil
}

// withToolchainAt returns a copy of the session that knows its toolchain by another path.
// The go command takes no overlay for a toolchain that it has downloaded, and goes by the path to tell.
func (s *session) withToolchainAt(goroot string) *session {
	moved := *s
	moved.env.GOROOT = goroot
	moved.goTool = filepath.Join(goroot, "bin", "go")
	moved.task.Env = s.task.Env.With("GOROOT="+goroot, "GOTOOLCHAIN=local")
	return &moved
}

// notForBuilding are the flags of go test that a trial's binary is built without. Most matter only once it runs.
// Coverage is left out because the cover tool reads from the disk, where the probe is not.
var notForBuilding = slices.Concat(fileFlags, strings.Fields(`C a o v x json exec vet work cover covermode coverpkg artifacts
	benchmem benchtime count cpu failfast fullpath outputdir parallel run short shuffle skip timeout`))

// buildArguments returns the flags that a recipe's binary is built with.
func (s *session) buildArguments(r recipe) arguments {
	args := s.args.without(notForBuilding...)
	switch {
	case r.race:
		args = args.plus("-race")
	case r.watch && args.isOn("race"):
		args = args.plus("-race=false") // watchBesideDetector says why.
	}
	if !args.has("ldflags") {
		args = args.plus("-ldflags=-s -w") // As go test does for a binary that it will not keep. It halves the linking.
	}
	return args
}

// addInstruments adds to an overlay's files those that a binary's recipe calls for.
func (s *session) addInstruments(files map[string][]byte, b testBinary) error {
	users, err := s.usersOverlay()
	if err != nil {
		return err
	}
	sources := instrument.Sources{
		Tested:     b.Own[0],
		ModulePath: b.ModulePath,
		ModuleDir:  b.ModuleDir,
		ReadFile:   func(path string) ([]byte, error) { return os.ReadFile(s.replacementOf(path, users)) },
		Files:      files,
	}

	if err := sources.AddProbe(); err != nil {
		return err
	}
	if b.watch {
		sources.AddWatch(b.Own, b.Standard)
	}
	if !b.seeds {
		return nil
	}
	for _, lever := range b.Seedable {
		if err := sources.AddSeeds(s.env.GOROOT, lever); err != nil {
			return err
		}
	}
	return nil
}

// replacementOf returns the file that an overlay puts in the place of a source, or else that source.
func (s *session) replacementOf(source string, o overlay) string {
	for replaced, replacement := range o.Replace {
		if s.goPath(replaced) == source {
			return s.goPath(cmp.Or(replacement, source))
		}
	}
	return source
}
