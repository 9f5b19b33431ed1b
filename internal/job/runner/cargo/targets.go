package cargo

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/runner"

	"github.com/BurntSushi/toml"
)

// The kinds of target that sickbay tells apart. Cargo also has "bin", "example" and "bench".
const (
	libraryKind = "lib"
	testKind    = "test"
	doctestKind = "doctest"
)

// A target is a part of a package that may have tests: what becomes one test binary, or a library's doctests.
type target struct {
	packageName, packageDir string
	kind, name, source      string
	// ownHarness means that the manifest says "harness = false".
	ownHarness bool
	// workspace holds the scopes of all the workspace's targets.
	workspace *[]string
}

// scope returns the scope of the target's tests, which is the ID that nextest gives its binary.
func (t target) scope() string {
	switch t.kind {
	case libraryKind:
		return t.packageName
	case testKind:
		return t.packageName + "::" + t.name
	default:
		return t.packageName + "::" + t.kind + "/" + t.name
	}
}

// A catalogue holds the targets of the packages that a run has met so far, and of their workspaces.
type catalogue struct {
	spec    runner.Spec
	targets []target
}

// metadata is what "cargo metadata" prints.
type metadata struct {
	Packages []struct {
		Name     string
		Manifest string `json:"manifest_path"`
		Targets  []struct {
			Name   string
			Kind   []string
			Source string `json:"src_path"`
		}
	}
}

// find returns the target whose tests a call is to run.
func (c *catalogue) find(ctx context.Context, called call) (target, error) {
	if len(c.candidates(called)) == 0 {
		if err := c.addWorkspace(ctx, called); err != nil {
			return target{}, err
		}
	}
	candidates := c.candidates(called)
	if len(candidates) > 1 { // A library and a program often share their package's name.
		source := rootSourceOf(called.binary)
		candidates = slices.DeleteFunc(candidates, func(t target) bool { return !isPathOf(source, t.source) })
	}
	if len(candidates) == 0 {
		return target{}, fmt.Errorf("no target of the package in %s is known to have built it", called.packageDir)
	}

	found := candidates[0]
	var err error
	found.ownHarness, err = hasOwnHarness(found)
	return found, err
}

// candidates returns the targets that have the name of a call's binary, which is their crate's with a hash after it.
func (c *catalogue) candidates(called call) []target {
	file := filepath.Base(called.binary)
	crate := file[:max(strings.LastIndex(file, "-"), 0)]
	return slices.DeleteFunc(slices.Clone(c.targets), func(t target) bool {
		if t.packageDir != called.packageDir {
			return true
		}
		if t.kind == doctestKind || called.binary == "" {
			return t.kind != doctestKind || called.binary != ""
		}
		return strings.ReplaceAll(t.name, "-", "_") != crate
	})
}

func (c *catalogue) addWorkspace(ctx context.Context, called call) error {
	manifest := filepath.Join(called.packageDir, "Cargo.toml")
	question := words{called.cargo, "metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path", manifest}
	answer, err := ask(ctx, c.spec.Launch(question...))
	if err != nil {
		return err
	}
	var workspace metadata
	if err := json.Unmarshal(answer, &workspace); err != nil {
		return fmt.Errorf("reading what cargo metadata printed: %w", err)
	}

	scopes := &[]string{}
	add := func(t target) {
		*scopes = append(*scopes, t.scope())
		c.targets = append(c.targets, t)
	}
	for _, p := range workspace.Packages {
		for _, built := range p.Targets {
			t := target{packageName: p.Name, packageDir: filepath.Dir(p.Manifest), workspace: scopes}
			t.kind = kindOf(built.Kind)
			t.name = built.Name
			t.source = built.Source
			if t.kind != "custom-build" {
				add(t)
			}
			if t.kind == libraryKind {
				t.kind = doctestKind
				add(t)
			}
		}
	}
	return nil
}

// kindOf returns a target's one kind. Cargo gives a library those of the files that it is built into.
func kindOf(kinds []string) string {
	if len(kinds) == 1 && slices.Contains([]string{"bin", testKind, "example", "bench", "custom-build"}, kinds[0]) {
		return kinds[0]
	}
	return libraryKind
}

// rootSourceOf returns the first source file in the list of dependencies that rustc leaves beside a binary, or "".
func rootSourceOf(binary string) string {
	list, _ := os.ReadFile(strings.TrimSuffix(binary, filepath.Ext(binary)) + ".d") // Without it, no target is found.
	_, sources, _ := strings.Cut(string(list), ": ")
	files := strings.Fields(strings.ReplaceAll(sources, `\ `, "\x00"))
	if len(files) == 0 {
		return ""
	}
	return strings.ReplaceAll(files[0], "\x00", " ")
}

// isPathOf reports whether a path, which may be relative to a folder above it, can be that of a file.
func isPathOf(path, file string) bool {
	path, file = filepath.Clean(path), filepath.Clean(file)
	return path == file || strings.HasSuffix(file, "/"+path)
}

// hasOwnHarness reads a target's "harness" from its manifest, since "cargo metadata" leaves that out.
func hasOwnHarness(t target) (bool, error) {
	type declared struct {
		Name    string
		Harness *bool
	}
	var manifest struct {
		Lib                       declared
		Bin, Test, Example, Bench []declared
	}
	if _, err := toml.DecodeFile(filepath.Join(t.packageDir, "Cargo.toml"), &manifest); err != nil {
		return false, fmt.Errorf("reading the manifest of %s: %w", t.packageName, err)
	}

	manifest.Lib.Name = t.name
	byKind := map[string][]declared{
		libraryKind: {manifest.Lib}, testKind: manifest.Test,
		"bin": manifest.Bin, "example": manifest.Example, "bench": manifest.Bench,
	}
	isThisWithoutHarness := func(d declared) bool { return d.Name == t.name && d.Harness != nil && !*d.Harness }
	return slices.ContainsFunc(byKind[t.kind], isThisWithoutHarness), nil
}
