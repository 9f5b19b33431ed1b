package maven

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An execution is one run of a plugin in one module.
type execution struct {
	plugin  plugin
	version string
	// settings are the plugin's parameters, as Maven's debug output gives them.
	settings map[string]string
	module   string
	// followsService means that an earlier goal has started something for the tests, such as a database.
	followsService bool

	// filter holds the patterns by which it picks classes and methods.
	filter filter
	// classes are those that it starts.
	classes []testClass
	// unstarted are the static nested classes that have tests, and that it does not start.
	unstarted []string
}

// A testClass is a class that an execution starts.
type testClass struct {
	name string
	// tests include those of its @Nested classes.
	tests []test
	// isSuite marks a class that runs other classes' tests, which are not listed.
	isSuite bool
	// isOtherFramework marks a class of TestNG, Spock or JUnit 3, whose tests are not listed.
	isOtherFramework bool
}

// isSkipped reports whether the user has turned the execution off.
func (e *execution) isSkipped() bool {
	return e.settings["skip"] == "true" || e.settings["skipTests"] == "true" || e.settings["skipITs"] == "true"
}

// oldVersions matches those before 3.0.0-M6, whose excludes file cannot name methods.
var oldVersions = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(2\.|3\.0\.0-M[1-5]$)`) })

func (e *execution) isOld() bool { return oldVersions().MatchString(e.version) }

func (e *execution) usersIncludes() filter { return e.usersPatterns("includes", "") }
func (e *execution) usersExcludes() filter { return e.usersPatterns("excludes", "!") }

// usersPatterns returns the patterns in a setting, and in the file that goes with it, each after a prefix.
func (e *execution) usersPatterns(setting, prefix string) filter {
	list := strings.TrimPrefix(e.settings[setting], "[")
	patterns := parseFilter(strings.TrimSuffix(list, "]"), prefix)

	file, _ := os.ReadFile(e.settings[setting+"File"]) // There need not be one.
	for line := range strings.Lines(string(file)) {
		if isComment := strings.HasPrefix(line, "#"); !isComment {
			patterns = append(patterns, parseFilter(line, prefix)...)
		}
	}
	return patterns
}

// readFilter returns the patterns that hold: those of -Dtest, or else the user's includes and excludes or their defaults.
func (e *execution) readFilter() filter {
	if named := e.settings["test"]; named != "" {
		return parseFilter(named, "")
	}

	includes := e.usersIncludes()
	if len(includes) == 0 {
		includes = parseFilter(e.plugin.defaultIncludes, "")
	}
	excludes := e.usersExcludes()
	if len(excludes) == 0 {
		const nestedClasses = "**/*$*"
		excludes = filter{"!" + nestedClasses}
	}
	return slices.Concat(includes, excludes)
}

// findClasses finds the execution's classes and their tests. A module with no folder of test classes has none.
func (e *execution) findClasses(classes *classpath) {
	home := e.settings["testClassesDirectory"]
	_ = fs.WalkDir(os.DirFS(filepath.Clean(home)), ".", func(path string, _ fs.DirEntry, _ error) error {
		if name, isClass := strings.CutSuffix(dotted(path), ".class"); isClass {
			e.addClass(classes, home, name)
		}
		return nil
	})
}

// addClass adds a compiled class to those that the execution starts, or to the unstarted ones, or to neither.
func (e *execution) addClass(classes *classpath, home, name string) {
	isPicked := e.filter.allowsClass(name)
	if !isPicked && !isNested(name) {
		return
	}
	c := classes.load(home, name)
	if runsOnlyThroughOthers := c.abstract || c.has(jupiter+"Nested"); runsOnlyThroughOthers {
		return
	}

	declared := classes.tests(home, name)
	if !isPicked {
		if len(declared) > 0 {
			e.unstarted = append(e.unstarted, name)
		}
		return
	}

	var tests []test
	for _, t := range declared {
		if e.allows(name, t) {
			tests = append(tests, t)
		}
	}
	e.classes = append(e.classes, testClass{
		name:             name,
		tests:            tests,
		isSuite:          c.isSuite(),
		isOtherFramework: classes.isOtherFramework(home, name),
	})
}

// allows reports whether the execution runs a test of a class that it starts.
// A pattern may name the method of a @Nested class by that class, or by the one that is started.
func (e *execution) allows(started string, t test) bool {
	return e.filter.allows(method{class: started, name: t.name}) || e.filter.allows(t.method)
}
