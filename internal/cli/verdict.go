package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"sickbay/internal/gate"
	"sickbay/internal/manifest"
	"sickbay/internal/render"
	"sickbay/internal/rule"

	"github.com/spf13/cobra"
)

// junitFlag marks a command as one that gives a verdict.
func (a *app) junitFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.junit, "junit", "", "also write one merged JUnit report to `FILE`")
	_ = cmd.MarkFlagFilename("junit", "xml")
}

func failureCodeFlag(cmd *cobra.Command, codes *[]int) {
	cmd.Flags().IntSliceVar(codes, "failure-code", nil, "an exit `CODE`, besides 1, by which the runner means only that tests failed")
}

func (a *app) manifestFile() manifest.File {
	if a.manifest != "" {
		return manifest.File{Path: a.repo.Abs(a.manifest), Name: a.manifest}
	}
	path := filepath.Join(a.repo.Root, manifest.FileName)
	name, _ := filepath.Rel(a.repo.Dir, path) // both are absolute
	return manifest.File{Path: path, Name: name}
}

func (a *app) loadManifest() (*manifest.Manifest, error) {
	file := a.manifestFile()
	m, err := file.Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingManifest{file.Name}
	}
	return m, err
}

type missingManifest struct{ name string }

func (m missingManifest) Error() string {
	return fmt.Sprintf(`there is no manifest at %s; "sickbay manifest add" makes one`, m.name)
}

// snapshot returns the rules in force. A repository with no manifest has none.
func (a *app) snapshot(ctx context.Context) (s rule.Snapshot, err error) {
	m, err := a.loadManifest()
	if _, missing := errors.AsType[missingManifest](err); err != nil && (!missing || a.manifest != "") {
		return s, err
	}
	if m != nil {
		var suite string
		if m.NamesSuites() { // its name may take a process to learn
			suite = a.suiteID(ctx)
		}
		s = m.Snapshot(suite, a.Now())
	}
	if _, err := os.Stat(a.repo.Abs(manifest.FileName)); err == nil && a.manifest == "" && a.repo.Dir != a.repo.Root {
		s.Warnings = append(s.Warnings, fmt.Sprintf(
			"the %s here is not read: a repository has one, at its root, unless --manifest names another", manifest.FileName))
	}
	return s, nil
}

func (a *app) renderOptions(w io.Writer) render.Options {
	o := render.Options{Color: isTerminal(w) && a.Env.Get("NO_COLOR") == "" && a.Env.Get("TERM") != "dumb"}
	o.Suite = a.ruleSuite
	if a.dir != "" {
		o.ManifestFlags = append(o.ManifestFlags, "-C", a.dir)
	}
	if a.manifest != "" {
		o.ManifestFlags = append(o.ManifestFlags, "--manifest", a.manifest)
	}
	return o
}

// textOutput returns where text for people goes.
func (a *app) textOutput() io.Writer {
	if a.json {
		return a.Stderr
	}
	return a.Stdout
}

// deliver shows a verdict, as text on w and in whatever other forms were asked for.
func (a *app) deliver(w io.Writer, v gate.Verdict) error {
	if v.Decision != gate.Pass {
		a.exit = ExitBlocked
	}
	o := a.renderOptions(w)
	if err := errors.Join(render.Terminal(w, v, o), a.writeJUnit(v)); err != nil || !a.json {
		return err
	}
	return render.JSON(a.Stdout, render.NewVerdict(v, o))
}

// isJUnitOutput reports whether --junit names an existing file, under whatever name.
func (a *app) isJUnitOutput(path string) bool {
	return a.junit != "" && sameFile(a.repo.Abs(a.junit), path)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	return firstErr == nil && err == nil && os.SameFile(first, second)
}

func (a *app) writeJUnit(v gate.Verdict) error {
	if a.junit == "" {
		return nil
	}
	if a.isJUnitOutput(a.manifestFile().Path) {
		return errors.New("--junit would overwrite the manifest; give the report another name")
	}
	var report bytes.Buffer
	path := a.repo.Abs(a.junit)
	err := cmp.Or(render.JUnit(&report, v), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, report.Bytes(), 0o666))
	if err != nil {
		return fmt.Errorf("writing the report for --junit: %w", err)
	}
	return nil
}
