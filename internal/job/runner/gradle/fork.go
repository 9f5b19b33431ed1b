package gradle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/jvm"
)

// A worker is how a task would start a JVM for its tests. Only a listing that trials will follow asks for it.
type worker struct {
	Home, Dir          string
	Options, Classpath []string
	// Env holds the variables that the task adds or changes.
	Env map[string]string
	// Framework is the name of the class of the task's options.
	Framework string
	// Groups holds the task's choice of tags, categories and engines, by the name of each option.
	Groups    map[string][]string
	ForkEvery int
	// GradleJar is one of the distribution's own, in its folder lib.
	GradleJar string
}

// serviceOption marks a task for which another starts something, such as a database. aside.init.gradle sets it.
const serviceOption = "-Dsickbay.hasService=true"

// forkOf returns how to run a task's tests without Gradle, and reports whether they would run just as they do with it.
func forkOf(t task) (jvm.Fork, bool) {
	w := t.Worker
	if w == nil {
		return jvm.Fork{}, false
	}
	fork := jvm.Fork{
		Home:           w.Home,
		Options:        w.Options,
		Classpath:      slices.DeleteFunc(slices.Clone(w.Classpath), isMissing),
		Dir:            w.Dir,
		Env:            jvm.AddedVariables(w.Env, nil),
		Properties:     map[string]string{"org.gradle.test.worker": "1"},
		IncludeTags:    slices.Concat(w.Groups["includeTags"], w.Groups["includeCategories"]),
		ExcludeTags:    slices.Concat(w.Groups["excludeTags"], w.Groups["excludeCategories"]),
		IncludeEngines: w.Groups["includeEngines"],
		ExcludeEngines: w.Groups["excludeEngines"],
		PerClass:       w.ForkEvery == 1,
	}
	switch {
	case strings.Contains(w.Framework, "JUnitPlatformOptions"):
		fork.Classpath = append(fork.Classpath, w.lentJars(fork)...)
		fork.UsePlatform()
	case strings.Contains(w.Framework, "JUnitOptions"):
		fork.JUnit4 = true
	}

	knowsItsTests := addClasses(&fork, t)
	isModular := slices.Contains(t.Candidates, "module-info.class")
	runsAlike := w.ForkEvery <= 1 && !isModular && !slices.Contains(w.Options, serviceOption)
	return fork, (fork.Platform || fork.JUnit4) && fork.KnowsItsTags() && knowsItsTests && runsAlike
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// lentJars returns the jars of the JUnit Platform that Gradle, before version 9, lends to a build that has no launcher.
func (w *worker) lentJars(fork jvm.Fork) []string {
	if fork.HasJar("junit-platform-launcher") {
		return nil
	}
	folder := filepath.Join(filepath.Dir(w.GradleJar), "plugins")
	entries, _ := os.ReadDir(folder) // Without a launcher, the trial is left to Gradle.
	var jars []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "junit-platform-") {
			jars = append(jars, filepath.Join(folder, entry.Name()))
		}
	}
	return jars
}

// addClasses gives a fork the classes and methods that a task chooses. It reports whether the task's filter can be
// followed, which it cannot for tests that no class file declares.
func addClasses(fork *jvm.Fork, t task) bool {
	classes := t.classes()
	ownFilter := filterOf(t)
	hasFilter := t.hasIncludes() || len(t.Excludes) > 0

	for _, file := range t.Candidates {
		class, isClass := classIn(file)
		if !isClass {
			continue
		}
		mayRunUndeclared := classes.MayRunUndeclared(class)
		if mayRunUndeclared && hasFilter {
			return false
		}

		// A class may also inherit tests from a jar.
		mayInherit := result.Outermost(class) == class && !hasFilter && !fork.PerClass
		isStarted := mayRunUndeclared || mayInherit
		for _, test := range classes.Declarations(class) {
			if ownFilter.selects(test) {
				isStarted = true
			} else {
				fork.LeftOut = append(fork.LeftOut, test.Class+"#"+test.Method)
			}
		}
		if isStarted {
			fork.Classes = append(fork.Classes, class)
		}
	}
	return true
}

// classIn returns the class in one of a task's candidate files, and reports whether that has one.
func classIn(file string) (string, bool) {
	path, isClass := strings.CutSuffix(file, ".class")
	return strings.ReplaceAll(path, "/", "."), isClass
}
