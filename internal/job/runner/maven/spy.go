package maven

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/jvm"
)

// Only Surefire knows how it starts a JVM, with all that POMs, plugins and toolchains add. So one build lets it start
// one in each module, with an agent that writes down what it was given and then takes the tests away.

//go:embed java
var spySources embed.FS

// spyProperty is meant for a debugger's options. Unlike argLine, which a POM often sets, it is free for the agent.
const spyProperty = "maven.surefire.debug"

// forks returns how Surefire starts the JVM of each execution, by its ID. Only the first call starts Maven.
func (s *session) forks(ctx context.Context, tests layout) (map[string]jvm.Fork, error) {
	// Of the variables that a trial may set, this is the one by which POMs choose their profiles.
	shelf := s.shelf("forks", s.task.Repo.Root, s.task.Env.Get("CI"))
	return jvm.Once(ctx, shelf, func() (map[string]jvm.Fork, error) {
		agent, err := s.compileSpy(ctx, shelf)
		if err != nil {
			return nil, err
		}
		folder, err := os.MkdirTemp(string(shelf), "facts-")
		if err != nil {
			return nil, err
		}
		option := "-javaagent:" + agent + "=" + folder
		if err := s.buildWithSpy(ctx, tests, option); err != nil {
			return nil, err
		}
		return s.readForks(tests, folder, option)
	})
}

// compileSpy returns the agent's jar. A toolchain may give the fork an older Java than Maven's.
func (s *session) compileSpy(ctx context.Context, shelf jvm.Shelf) (string, error) {
	sources, err := fs.Sub(spySources, "java")
	if err != nil {
		return "", err
	}
	compilation := jvm.Compilation{
		Compiler: "javac",
		Sources:  sources,
		Roots:    []string{"sickbay/ForkSpy.java"},
		Options:  []string{"-source", "8", "-target", "8"},
		Shelf:    shelf,
	}
	if home := s.task.Env.Get("JAVA_HOME"); home != "" {
		compilation.Compiler = jvm.CompilerOf(home)
	}
	if err := compilation.Run(ctx, s.task.Spec); err != nil {
		return "", err
	}
	return compilation.Pack("sickbay", "sickbay.ForkSpy")
}

// buildWithSpy has Surefire start one class of each module, which makes one fork however many it would have.
func (s *session) buildWithSpy(ctx context.Context, tests layout, option string) error {
	flags := slices.Concat(spyFlags(tests), []string{"-D" + spyProperty + `="` + option + `"`})

	// Whatever the exit code, the forks that were started have shown how.
	return s.runQuietly(ctx, quietRun{
		args:   slices.Concat(s.args.withoutPropertiesOf(flags).partialBuild(), flags),
		onLine: func(string) {},
		onEnd:  func([]output, int) {},
	})
}

// spyFlags returns the flags that pick those classes. Each is named by its path, which alone every version understands.
func spyFlags(tests layout) []string {
	var classes []string
	isPicked := map[string]bool{}
	for _, module := range tests.Modules {
		if module.NeedsMaven || isPicked[module.TestClasses] {
			continue
		}
		isPicked[module.TestClasses] = true
		withMethods := slices.IndexFunc(module.Classes, func(class classLayout) bool { return len(class.Methods) > 0 })
		class := outermost(module.Classes[max(withMethods, 0)].Name)
		classes = append(classes, strings.ReplaceAll(class, ".", "/")+".java")
	}
	return []string{
		"-D" + surefire.testProperty + "=" + strings.Join(classes, ","),
		surefire.allowNoMatchFlags, allowNoTestsFlag, "-DskipITs=true", "-Dmaven.test.failure.ignore=true",
	}
}

// forkFacts are what the agent wrote of one fork.
type forkFacts struct {
	options []string
	// values holds the rest by kind and then by name. The kind "booter" is Surefire's own configuration.
	values map[string]map[string]string
}

func readFacts(path string) forkFacts {
	facts := forkFacts{values: map[string]map[string]string{"jvm": {}, "env": {}, "booter": {}, "property": {}}}
	const wordsInFact = 3
	for fact := range slices.Chunk(strings.Split(textOf(path), "\x00"), wordsInFact) {
		switch {
		case len(fact) < wordsInFact:
		case fact[0] == "option":
			facts.options = append(facts.options, fact[2])
		case facts.values[fact[0]] != nil:
			facts.values[fact[0]][fact[1]] = fact[2]
		}
	}
	return facts
}

// numbered returns a list that the booter's configuration has under the keys PREFIX.0, PREFIX.1 and so on.
func (f forkFacts) numbered(prefix string) []string {
	var items []string
	for {
		item, exists := f.values["booter"][prefix+"."+strconv.Itoa(len(items))]
		if !exists {
			return items
		}
		items = append(items, item)
	}
}

// list returns one that the booter's configuration has under a key, with commas between its items.
func (f forkFacts) list(key string) []string { return parseFilter(f.values["booter"][key], "") }

// readForks returns the forks of which the agent has written in a folder. It leaves out those that only Maven can run.
func (s *session) readForks(tests layout, folder, spyOption string) (map[string]jvm.Fork, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	started := map[string][]forkFacts{}
	for _, file := range files {
		facts := readFacts(filepath.Join(folder, file.Name()))
		testClasses := s.task.Repo.Locate(facts.testClasses())
		started[testClasses] = append(started[testClasses], facts)
	}

	forks := map[string]jvm.Fork{}
	for _, module := range tests.Modules {
		facts, isKnown := factsOf(module, started[module.TestClasses])
		if module.NeedsMaven || !isKnown {
			continue
		}
		if fork := facts.fork(module, s.task.Env, spyOption); fork.Platform || fork.JUnit4 {
			forks[module.id()] = fork
		}
	}
	if len(forks) == 0 {
		return nil, errors.New("no JVM was started for JUnit")
	}
	return forks, nil
}

// factsOf picks an execution's fork from those that were started for its test classes, and reports whether it could.
// Nothing but their order tells the forks of several executions apart, so each of those must have started just one.
func factsOf(module moduleLayout, started []forkFacts) (forkFacts, bool) {
	if len(started) == 0 || module.Places > 1 && len(started) != module.Places {
		return forkFacts{}, false
	}
	return started[module.Place], true
}

// testClasses returns the fork's folder of test classes. Before version 2.7, that is the first parameter of its suite.
func (f forkFacts) testClasses() string {
	ofOldSuite, _, _ := strings.Cut(f.values["booter"]["testSuite.0.params"], "|")
	return cmp.Or(ofOldSuite, f.values["booter"]["testClassesDirectory"])
}

// fork returns how to start a JVM like the one that the agent was in, for a module's tests. Maven was given the environment.
func (f forkFacts) fork(module moduleLayout, env process.Env, spyOption string) jvm.Fork {
	fork := jvm.Fork{
		Home:           f.values["jvm"]["home"],
		Options:        f.ownOptions(spyOption),
		Dir:            f.values["jvm"]["dir"],
		Env:            jvm.AddedVariables(f.values["env"], env),
		Properties:     f.values["property"],
		Listeners:      f.list("listener"),
		IncludeTags:    f.list("groups"),
		ExcludeTags:    f.list("excludegroups"),
		IncludeEngines: f.list("includejunit5engines"),
		ExcludeEngines: f.list("excludejunit5engines"),
		Settings:       f.platformSettings(module),
		LeftOut:        module.LeftOut,
		PerClass:       module.PerClass,
		Timeout:        module.Timeout,
	}
	for _, class := range module.Classes {
		fork.Classes = append(fork.Classes, class.Name)
	}
	fork.Classpath = f.classpath()
	fork.Properties["surefire.test.class.path"] = strings.Join(f.numbered("classPathUrl"), string(filepath.ListSeparator))
	// Surefire passes Maven's own properties on, and a build that a test starts must not get these.
	delete(fork.Properties, spyProperty)
	delete(fork.Properties, surefire.testProperty)
	f.chooseFrameworks(&fork)
	return fork
}

// ownOptions returns the JVM's options without the agent's, and without those that its variables give it each time.
func (f forkFacts) ownOptions(spyOption string) []string {
	options := slices.DeleteFunc(slices.Clone(f.options), func(option string) bool { return option == spyOption })
	for _, variable := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"} {
		for option := range strings.FieldsSeq(f.values["env"][variable]) {
			if i := slices.Index(options, option); i >= 0 {
				options = slices.Delete(options, i, i+1)
			}
		}
	}
	if f.values["booter"]["enableAssertions"] != "false" {
		options = slices.Insert(options, 0, "-ea")
	}
	return options
}

// classpath returns the tests' class path, and then the provider's, which may have JUnit's launcher and engines.
func (f forkFacts) classpath() []string {
	entries := slices.Concat(f.numbered("classPathUrl"), f.numbered("surefireClassPathUrl"))
	isModular := slices.ContainsFunc(f.options, func(option string) bool { return strings.HasPrefix(option, "--module-path") })
	if isModular {
		entries = filepath.SplitList(f.values["jvm"]["classpath"])
	}
	return slices.DeleteFunc(entries, func(entry string) bool {
		_, err := os.Stat(entry)
		return err != nil
	})
}

// platformSettings returns the configuration parameters that Surefire gives the JUnit Platform.
func (f forkFacts) platformSettings(module moduleLayout) map[string]string {
	settings := map[string]string{}
	if f.values["booter"]["runOrder"] == "alphabetical" && isAtLeast(module.Version, "3.6") {
		settings[methodOrderKey] = jupiter + "MethodOrderer$MethodName"
	}
	for line := range strings.Lines(f.values["booter"]["configurationParameters"]) {
		line = strings.TrimSpace(line)
		if end := strings.IndexAny(line, "=:"); end > 0 && !strings.HasPrefix(line, "#") {
			settings[strings.TrimSpace(line[:end])] = strings.TrimSpace(line[end+1:])
		}
	}
	return settings
}

// chooseFrameworks says which frameworks run a fork's tests. It chooses none if the launcher cannot stand in for the provider.
func (f forkFacts) chooseFrameworks(fork *jvm.Fork) {
	provider := cmp.Or(f.values["booter"]["providerConfiguration"], f.values["booter"]["testSuite.0"])
	switch afterLast(provider, ".") {
	case "JUnit4Provider", "JUnitCoreProvider", "JUnit4DirectoryTestSuite", "JUnitCoreDirectoryTestSuite":
		fork.JUnit4 = true
	case "JUnitPlatformProvider":
		fork.UsePlatform()
	}
	if !fork.KnowsItsTags() {
		fork.JUnit4 = false
		fork.Platform = false
	}
}
