// Package jvm makes trials of JUnit's tests without their build tool.
//
// Maven and Gradle take seconds to start, and neither can be told an order of tests. So the build tool runs once, to
// compile and to show how it would start a JVM for tests, which is a Fork. Each trial then starts such a JVM itself,
// on a launcher of sickbay's. That is Java source in the folder java, and the project's own JDK compiles it.
package jvm

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/job/process"
)

// ErrUnfit means that a trial could not be made without the build tool. No test has run.
var ErrUnfit = errors.New("the tests cannot be started without their build tool")

// A Fork is how a build tool starts a JVM for the tests of one module, and which tests it gives that.
type Fork struct {
	// Home is the folder of the Java runtime, and Options are the JVM's own.
	Home      string
	Options   []string
	Classpath []string
	Dir       string
	// Env holds the variables that the build tool adds or changes.
	Env []string
	// Properties are system properties that are set once the JVM has started.
	Properties map[string]string

	// Platform and JUnit4 say which frameworks run the tests. With both, JUnit 4 stands in for the Platform's vintage engine.
	Platform, JUnit4 bool
	// Settings are the Platform's configuration parameters, and Listeners are classes that listen to JUnit 4.
	Settings  map[string]string
	Listeners []string
	// The tags are expressions for the Platform, and the names of categories for JUnit 4.
	IncludeTags, ExcludeTags       []string
	IncludeEngines, ExcludeEngines []string

	// Classes are those that the build tool starts, in their usual order.
	Classes []string
	// LeftOut holds the methods that its filters leave out of those, as "CLASS#METHOD".
	LeftOut []string
	// PerClass means that each class gets a JVM of its own.
	PerClass bool
	// Timeout, unless it is 0, is how long the build tool lets a JVM run.
	Timeout time.Duration
}

// HasJar reports whether the class path has a jar whose name starts in some way.
func (f Fork) HasJar(prefix string) bool {
	return slices.ContainsFunc(slices.Concat(f.Classpath, f.modulePath()), func(entry string) bool {
		return strings.HasPrefix(filepath.Base(entry), prefix)
	})
}

// modulePath returns the entries of the module path, if the options give one.
func (f Fork) modulePath() []string {
	for i, option := range f.Options {
		if path, isJoined := strings.CutPrefix(option, "--module-path="); isJoined {
			return filepath.SplitList(path)
		}
		if option == "--module-path" && i+1 < len(f.Options) {
			return filepath.SplitList(f.Options[i+1])
		}
	}
	return nil
}

// starterOf returns the class that is started to run the tests of another. For a nested class that may be one around it.
func (f Fork) starterOf(class string) string {
	for name := class; ; {
		if slices.Contains(f.Classes, name) {
			return name
		}
		end := strings.LastIndex(name, "$")
		if end < 0 {
			return class
		}
		name = name[:end]
	}
}

// AddedVariables returns the variables of a test JVM that its build tool added or changed.
// The rest must follow each trial's own environment, which may have another time zone, for one.
func AddedVariables(ofTests map[string]string, ofBuild process.Env) []string {
	var added []string
	for name, value := range ofTests {
		isOfOneStart := name == "PWD" || strings.HasPrefix(name, "SICKBAY_")
		if !isOfOneStart && value != ofBuild.Get(name) {
			added = append(added, name+"="+value)
		}
	}
	slices.Sort(added)
	return added
}

func joinPath(entries ...string) string { return strings.Join(entries, string(filepath.ListSeparator)) }

// UsePlatform has the JUnit Platform run the fork's tests. If its vintage engine would run some, JUnit 4 runs those
// itself, since the engine cannot be given an order. The engine for TestNG cannot either, so with that none is chosen.
func (f *Fork) UsePlatform() {
	if f.HasJar("testng-engine") {
		return
	}
	isIncluded := len(f.IncludeEngines) == 0 || slices.Contains(f.IncludeEngines, vintageEngine)
	f.JUnit4 = f.HasJar(vintageEngine) && isIncluded && !slices.Contains(f.ExcludeEngines, vintageEngine)
	f.Platform = true
}

// KnowsItsTags reports whether the launcher can apply the fork's choice of tags. Under JUnit 4 it knows no expressions.
func (f Fork) KnowsItsTags() bool {
	isExpression := func(tag string) bool { return strings.ContainsAny(tag, "!&|()* ") || strings.HasSuffix(tag, ".class") }
	return !f.JUnit4 || !slices.ContainsFunc(slices.Concat(f.IncludeTags, f.ExcludeTags), isExpression)
}
