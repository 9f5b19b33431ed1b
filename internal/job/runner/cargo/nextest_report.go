package cargo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/junit"

	"github.com/BurntSushi/toml"
)

// reportPlaces are where nextest may write a run's JUnit report. sickbay asks for one, but the project's own setting wins.
type reportPlaces struct {
	// configFile holds sickbay's request, for --tool-config-file.
	configFile string
	paths      []string
}

// A nextestConfig is one of nextest's files.
type nextestConfig struct {
	Store   struct{ Dir string }
	Profile map[string]struct{ JUnit struct{ Path string } }
}

// findReports writes sickbay's request for a report, with some more configuration, and reads where else the project
// may have the report written. A profile can inherit its report's name from any other, so every name is looked for.
func findReports(ctx context.Context, t task, moreConfig string) (reportPlaces, error) {
	own := filepath.Join(t.Scratch, "junit.xml")
	places := reportPlaces{configFile: filepath.Join(t.Scratch, "nextest.toml"), paths: []string{own}}
	config := fmt.Appendf(nil, "[profile.default.junit]\npath = %q\n%s", own, moreConfig)
	if err := os.WriteFile(places.configFile, config, 0o600); err != nil {
		return places, err
	}

	root := workspaceRoot(ctx, t)
	options := t.command.options
	files := []string{filepath.Join(root, ".config", "nextest.toml")}
	if named := options.value("--config-file"); named != "" {
		files[0] = absIn(t.Repo.Dir, named)
	}
	for _, ofTool := range options.values("--tool-config-file") {
		_, path, _ := strings.Cut(ofTool, ":")
		files = append(files, path)
	}

	var store string
	var names []string
	for _, file := range files {
		var config nextestConfig
		if _, err := toml.DecodeFile(file, &config); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return places, fmt.Errorf("reading %s: %w", file, err)
		}
		store = cmp.Or(store, config.Store.Dir)
		for _, profile := range config.Profile {
			if profile.JUnit.Path != "" {
				names = append(names, profile.JUnit.Path)
			}
		}
	}

	profile := cmp.Or(options.value("--profile", "-P"), t.variables().Get("NEXTEST_PROFILE"), "default")
	folder := filepath.Join(absIn(root, cmp.Or(store, "target/nextest")), profile)
	for _, name := range names {
		places.paths = append(places.paths, absIn(folder, name))
	}
	return places, nil
}

// workspaceRoot returns the folder whose configuration nextest reads.
func workspaceRoot(ctx context.Context, t task) string {
	if remapped := t.command.options.value("--workspace-remap"); remapped != "" {
		return absIn(t.Repo.Dir, remapped)
	}
	question := words(t.command.toolchain()).with("locate-project", "--workspace", "--message-format=plain")
	if runner.Program(question[0]) != "cargo" {
		question[0] = "cargo"
	}
	if manifest := t.command.options.value("--manifest-path"); manifest != "" {
		question = question.with("--manifest-path", manifest)
	}
	manifest, err := ask(ctx, t.Launch(question...))
	if err != nil {
		return t.Repo.Dir // An archive of tests can be run where there is no Cargo.
	}
	return filepath.Dir(strings.TrimSpace(string(manifest)))
}

// A reportWatch is the places for a report, as they were before a run.
type reportWatch struct {
	stamps map[string]runner.FileStamp
	// saved holds what is to be in each place after the run, or nil for no file.
	saved map[string][]byte
}

// watch notes what is in each place now. A run that is aside is to leave them all as they are.
func (p reportPlaces) watch(aside bool) (reportWatch, error) {
	w := reportWatch{stamps: map[string]runner.FileStamp{}, saved: map[string][]byte{}}
	for _, path := range p.paths {
		w.stamps[path] = runner.StampOf(path)
		if !aside {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return w, err
		}
		w.saved[path] = content
	}
	return w, nil
}

// restore puts back the reports that a run aside has replaced. nextest has just written there, so that hardly fails.
func (w reportWatch) restore() {
	for path, content := range w.saved {
		switch {
		case !w.stamps[path].Written(path):
		case content == nil:
			_ = os.Remove(path)
		default:
			_ = os.WriteFile(path, content, 0o600)
		}
	}
}

// read returns the report that the run has written.
func (w reportWatch) read() (result.Report, error) {
	for path, stamp := range w.stamps {
		if !stamp.Written(path) {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return result.Report{}, err
		}
		report, err := junit.Read(file)
		return testsOf(report), errors.Join(err, file.Close())
	}
	return result.Report{}, errors.New("it wrote none where sickbay looked")
}

// testsOf returns a report without the cases that stand for setup scripts, and with one result for all rounds of a stress run.
func testsOf(report result.Report) result.Report {
	var found result.Builder
	found.Errors = report.Errors
	for _, r := range report.Results {
		r.Scope, _, _ = strings.Cut(r.Scope, "@stress-")
		r.Ordinal = 0 // No two tests of a binary have one name.
		script, isScript := strings.CutPrefix(r.Scope, "@setup-script:")
		switch {
		case !isScript:
			found.Repeat(r)
		case r.Fails():
			found.Fail("", "the setup script "+script+" failed", "")
		}
	}
	return found.Report
}
