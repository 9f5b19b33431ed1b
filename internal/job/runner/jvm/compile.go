package jvm

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

//go:embed java
var launcherSources embed.FS

// quickStart has a JVM that does little start sooner.
var quickStart = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}

// A launcher is the compiled form of the folder java.
type launcher struct {
	// Jar has all the classes, and is an agent too. BootJar has those that the JDK's own classes call.
	Jar, BootJar string
}

// frameworks returns the names of the launcher's classes that run a fork's tests.
func (f Fork) frameworks() []string {
	var names []string
	if f.Platform {
		names = append(names, "JUnitPlatform")
	}
	if f.JUnit4 {
		names = append(names, "JUnit4")
	}
	return names
}

// launcher returns the launcher, compiled against the fork's own JUnit.
func (f Fork) launcher(ctx context.Context, spec runner.Spec) (launcher, error) {
	classpath := slices.Concat(f.modulePath(), f.Classpath)
	// Modules that have the same JUnit share a launcher.
	junit := slices.DeleteFunc(slices.Clone(classpath), func(entry string) bool {
		return !strings.Contains(filepath.Base(entry), "junit")
	})
	shelf := NewShelf(spec.Lasting, "launcher", slices.Concat([]string{f.Home}, f.frameworks(), junit)...)

	return Once(ctx, shelf, func() (launcher, error) {
		sources, err := fs.Sub(launcherSources, "java")
		if err != nil {
			return launcher{}, err
		}
		compilation := Compilation{Compiler: CompilerOf(f.Home), Sources: sources, Classpath: classpath, Shelf: shelf}
		for _, class := range append(f.frameworks(), "Launcher") {
			compilation.Roots = append(compilation.Roots, "sickbay/"+class+".java")
		}
		if err := compilation.Run(ctx, spec); err != nil {
			return launcher{}, err
		}

		var built launcher
		if built.Jar, err = compilation.Pack("sickbay", "sickbay.Agent"); err != nil {
			return launcher{}, err
		}
		built.BootJar, err = compilation.Pack("sickbay/boot", "")
		return built, err
	})
}

// CompilerOf returns the javac that goes with a Java runtime. Up to Java 8, the runtime is a folder within the JDK.
func CompilerOf(home string) string {
	if filepath.Base(home) == "jre" {
		home = filepath.Dir(home)
	}
	return filepath.Join(home, "bin", "javac")
}

// A Compilation turns Java source that is embedded in sickbay into classes on a shelf.
type Compilation struct {
	Compiler string
	Sources  fs.FS
	// Roots are the files to compile. Any others that they use are compiled too.
	Roots     []string
	Classpath []string
	// Options are further options of javac.
	Options []string
	Shelf   Shelf
}

// Run compiles the sources.
func (c Compilation) Run(ctx context.Context, spec runner.Spec) error {
	sources := c.Shelf.Path("sources")
	if err := os.RemoveAll(sources); err != nil { // A trial may have been interrupted here.
		return err
	}
	if err := os.CopyFS(sources, c.Sources); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Shelf.Path("classes"), 0o700); err != nil {
		return err
	}

	args := []string{c.Compiler}
	for _, option := range quickStart {
		args = append(args, "-J"+option)
	}
	args = append(args, "-nowarn", "-proc:none", "-d", c.Shelf.Path("classes"), "-sourcepath", sources)
	args = append(args, "-classpath", joinPath(slices.Concat(c.Classpath, []string{sources})...))
	args = append(args, c.Options...)
	for _, root := range c.Roots {
		args = append(args, filepath.Join(sources, root))
	}
	return runTool(ctx, spec, args...)
}

// Pack puts the compiled classes of a package in a jar, and returns its path. If a class is named, the jar is its agent.
func (c Compilation) Pack(folder, agent string) (string, error) {
	manifest := "Manifest-Version: 1.0\n"
	if agent != "" {
		manifest += "Premain-Class: " + agent + "\nCan-Retransform-Classes: true\n"
	}
	files := map[string][]byte{"META-INF/MANIFEST.MF": []byte(manifest)}
	classes := os.DirFS(c.Shelf.Path("classes"))
	names, err := fs.Glob(classes, folder+"/*.class")
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if files[name], err = fs.ReadFile(classes, name); err != nil {
			return "", err
		}
	}

	jar := c.Shelf.Path(filepath.Base(folder) + ".jar")
	return jar, writeZip(jar, files)
}

func writeZip(path string, files map[string][]byte) error {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, data := range files {
		entry, err := writer.Create(name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(data); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, archive.Bytes(), 0o600)
}

// runTool runs a program of the JDK's for sickbay's own ends. If that fails, the error has its output.
func runTool(ctx context.Context, spec runner.Spec, args ...string) error {
	var output scan.SharedText
	command := process.Command{Args: args, Dir: spec.Lasting, Env: spec.Env, Stdout: &output, Stderr: &output}
	exitCode, err := process.Run(ctx, command)
	if err == nil && exitCode != 0 {
		err = errors.New(output.String())
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w", filepath.Base(args[0]), err)
	}
	return nil
}
