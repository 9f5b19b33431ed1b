package maven

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

const jupiter = "org.junit.jupiter.api."

// generators mark the methods that make any number of tests at run time.
var generators = []string{
	jupiter + "RepeatedTest", jupiter + "TestFactory", jupiter + "TestTemplate", "org.junit.jupiter.params.ParameterizedTest",
}

var testAnnotations = slices.Concat(generators, []string{jupiter + "Test", "org.junit.Test", "org.junit.experimental.theories.Theory"})

// A method is the least that Surefire can choose: a test with all its parameter sets.
type method struct{ class, name string }

func methodOf(t result.Test) method { return method{t.Scope, t.Title()} }

// A test is a method as its class declares it.
type test struct {
	method
	tags []string
	own  annotations
	// Itself and its teardowns, as a stack trace names them.
	frame     string
	teardowns []string
}

// isReportedAs reports whether a report's name may be the test's. A POM can have reports use display names.
func (t test) isReportedAs(m method) bool {
	return t.class == m.class && (t.name == m.name || slices.Contains(t.own[jupiter+"DisplayName"], m.name))
}

// A classpath reads the modules' compiled classes, since reports hold no tags
// and Surefire cannot list tests. It does not look into jars.
type classpath struct {
	folders []string
	classes map[[2]string]*class // by the folder that is tried first, and the name
	found   map[[2]string][]test
}

func testClasses(module string) string { return filepath.Join(module, "target", "test-classes") }

func newClasspath(modules []string) *classpath {
	p := &classpath{classes: map[[2]string]*class{}, found: map[[2]string][]test{}}
	for _, module := range modules {
		p.folders = append(p.folders, testClasses(module), filepath.Join(module, "target", "classes"))
	}
	return p
}

// load returns a class, or an empty one if no module has it.
func (p *classpath) load(home, name string) *class {
	key := [2]string{home, name}
	if p.classes[key] == nil {
		p.classes[key] = &class{}
		for _, folder := range slices.Concat([]string{home}, p.folders) {
			data, _ := os.ReadFile(filepath.Join(folder, classFile(name)))
			if c := parseClass(data); c != nil {
				p.classes[key] = c
				break
			}
		}
	}
	return p.classes[key]
}

func classFile(name string) string { return strings.ReplaceAll(name, ".", "/") + ".class" }

// lineage returns the names of a class and of all that it extends or implements.
func (p *classpath) lineage(home, name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, parent := range p.load(home, names[i]).parents {
			if !slices.Contains(names, parent) {
				names = append(names, parent)
			}
		}
	}
	return names
}

// composed returns annotations together with those on them, as JUnit 5 reads them.
func (p *classpath) composed(home string, direct annotations) annotations {
	all := maps.Clone(direct)
	for queue := slices.Collect(maps.Keys(direct)); len(queue) > 0; queue = queue[1:] {
		for kind, values := range p.load(home, queue[0]).annotations {
			if _, seen := all[kind]; !seen {
				queue = append(queue, kind)
			}
			all[kind] = slices.Concat(all[kind], values)
		}
	}
	return all
}

func (a annotations) has(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { _, ok := a[kind]; return ok })
}

// tags returns JUnit 5's tags, and JUnit 4's categories by their simple names.
func (a annotations) tags() (tags []string) {
	for _, tag := range a[jupiter+"Tag"] {
		tags = append(tags, result.Tag(strings.TrimSpace(tag)))
	}
	for _, category := range a["org.junit.experimental.categories.Category"] {
		tags = append(tags, result.Tag(category[strings.LastIndexAny(category, ".$")+1:]))
	}
	return tags
}

// isSuite reports whether a class runs other classes' tests.
func (a annotations) isSuite() bool {
	return a.has("org.junit.runners.Suite$SuiteClasses", "org.junit.platform.suite.api.Suite") ||
		slices.Contains(a["org.junit.runner.RunWith"], "org.junit.experimental.runners.Enclosed")
}

// isForeign reports whether a class has tests of a framework whose methods cannot be listed.
func (p *classpath) isForeign(home, name string) bool {
	const testNG = "org.testng.annotations.Test"
	return slices.ContainsFunc(p.lineage(home, name), func(parent string) bool {
		c := p.load(home, parent)
		usesTestNG := c.has(testNG) || slices.ContainsFunc(c.methods, func(m member) bool { return m.has(testNG) })
		return usesTestNG || parent == "junit.framework.TestCase" || parent == "spock.lang.Specification"
	})
}

// tests returns those that a class runs: its own, inherited ones, and those of its @Nested classes.
func (p *classpath) tests(home, name string) []test {
	key := [2]string{home, name}
	if _, known := p.found[key]; !known {
		p.found[key] = p.collect(home, []string{name}, test{})
	}
	return p.found[key]
}

// collect takes a class after those around it, and what its tests inherit from those.
func (p *classpath) collect(home string, nesting []string, shared test) (tests []test) {
	name := nesting[len(nesting)-1]
	var inner []string
	for _, parent := range p.lineage(home, name) {
		c := p.load(home, parent)
		shared.tags, inner = slices.Concat(shared.tags, p.composed(home, c.annotations).tags()), append(inner, c.members...)
		overridden := slices.Clone(tests)
		for _, m := range c.methods {
			switch a := p.composed(home, m.annotations); {
			case a.has(jupiter+"AfterEach", "org.junit.After"):
				shared.teardowns = slices.Concat(shared.teardowns, []string{parent + "." + m.name})
			case slices.ContainsFunc(overridden, func(t test) bool { return t.name == m.name }):
			case a.has(testAnnotations...):
				tests = append(tests, test{method: method{name, m.name}, tags: a.tags(), own: a, frame: parent + "." + m.name})
			}
		}
	}
	for i, t := range tests {
		tests[i].tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.tags, shared.tags))))
		tests[i].teardowns = shared.teardowns
	}
	for _, member := range inner {
		if p.load(home, member).has(jupiter+"Nested") && !slices.Contains(nesting, member) {
			tests = append(tests, p.collect(home, append(slices.Clip(nesting), member), shared)...)
		}
	}
	return tests
}

// find returns a method's test, which is empty if its class cannot be read.
// Overloads share a name, and so keep only the tags that all have, and no annotations.
func (p *classpath) find(home string, m method) (found test) {
	for end, c := range m.class + "$" { // from the outermost class inward, for the tags that those pass on
		if c != '$' || found.name != "" {
			continue
		}
		for _, t := range p.tests(home, m.class[:end]) {
			if !t.isReportedAs(m) {
				continue
			}
			if found.name == "" {
				found = t
			} else {
				found.tags = common(found.tags, t.tags)
				found.own = nil
			}
		}
	}
	return found
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(tag string) bool { return !slices.Contains(b, tag) })
}
