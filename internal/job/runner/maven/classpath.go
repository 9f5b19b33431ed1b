package maven

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// jupiter starts the names of JUnit 5's annotations.
const jupiter = "org.junit.jupiter.api."

var (
	// generators mark the methods that make any number of tests at run time.
	generators = []string{
		jupiter + "RepeatedTest",
		jupiter + "TestFactory",
		jupiter + "TestTemplate",
		"org.junit.jupiter.params.ParameterizedTest",
	}
	// testAnnotations mark all the methods that are tests.
	testAnnotations = slices.Concat(generators, []string{
		jupiter + "Test",
		"org.junit.Test",
		"org.junit.experimental.theories.Theory",
	})
	// teardownAnnotations mark the methods that run after each test.
	teardownAnnotations = []string{jupiter + "AfterEach", "org.junit.After"}
)

// A test is a method as its class declares or inherits it.
type test struct {
	method
	// tags are the method's own, and those of the classes around it.
	tags []string
	// annotations are the method's own.
	annotations annotations
	// frame is the method as a stack trace names it, and teardowns are those that follow it, named so too.
	frame     string
	teardowns []string
}

// isInherited reports whether the test is declared in a parent of its class.
func (t test) isInherited() bool { return t.frame != t.class+"."+t.name }

// isReportedAs reports whether a report's name may be the test's. A POM can have reports use display names.
func (t test) isReportedAs(m method) bool {
	return t.class == m.class && (t.name == m.name || slices.Contains(t.annotations[jupiter+"DisplayName"], m.name))
}

// A classpath reads the modules' compiled classes, since reports hold no tags
// and Surefire cannot list tests. It does not look into jars.
//
// Two modules may have classes of one name. So its methods take a home, which is the folder of classes to try first.
type classpath struct {
	folders      []string
	loaded       map[classKey]*class
	testsOfClass map[classKey][]test
}

type classKey struct{ home, name string }

func newClasspath(modules []string) *classpath {
	p := &classpath{loaded: map[classKey]*class{}, testsOfClass: map[classKey][]test{}}
	for _, module := range modules {
		p.folders = append(p.folders, testClassesDir(module), filepath.Join(module, "target", "classes"))
	}
	return p
}

// load returns a class, or an empty one if no module has it. It reads each only once.
func (p *classpath) load(home, name string) *class {
	key := classKey{home: home, name: name}
	if p.loaded[key] == nil {
		p.loaded[key] = readClass(slices.Concat([]string{home}, p.folders), name)
	}
	return p.loaded[key]
}

// readClass returns a class from the first of some folders that has it whole, or else an empty one.
func readClass(folders []string, name string) *class {
	for _, folder := range folders {
		data, err := os.ReadFile(filepath.Join(folder, classFile(name)))
		if err != nil {
			continue
		}
		if c := parseClass(data); c != nil {
			return c
		}
	}
	return &class{}
}

// lineage returns the names of a class and of all that it extends or implements, the nearest first.
func (p *classpath) lineage(home, name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ { // The list grows as it is read.
		for _, parent := range p.load(home, names[i]).parents {
			if !slices.Contains(names, parent) {
				names = append(names, parent)
			}
		}
	}
	return names
}

// nesting returns the classes that a class is @Nested in, from the outermost inward, and then the class itself.
func (p *classpath) nesting(home, name string) []string {
	end := strings.LastIndexByte(name, '$')
	if end < 0 || !p.load(home, name).has(jupiter+"Nested") {
		return []string{name}
	}
	return append(p.nesting(home, name[:end]), name)
}

// enclosingAnnotations returns the annotations of a class, and of each that it is @Nested in.
func (p *classpath) enclosingAnnotations(home, name string) []annotations {
	var all []annotations
	for _, enclosing := range p.nesting(home, name) {
		all = append(all, p.composed(home, p.load(home, enclosing).annotations))
	}
	return all
}

// composed returns some annotations together with those on them, at any depth, as JUnit 5 reads them.
func (p *classpath) composed(home string, direct annotations) annotations {
	all := maps.Clone(direct)
	unread := slices.Collect(maps.Keys(direct))
	for len(unread) > 0 {
		annotation := p.load(home, unread[0])
		unread = unread[1:]
		for kind, values := range annotation.annotations {
			if !all.has(kind) {
				unread = append(unread, kind)
			}
			all[kind] = slices.Concat(all[kind], values)
		}
	}
	return all
}

// has reports whether there is an annotation of any of some types.
func (a annotations) has(kinds ...string) bool {
	for _, kind := range kinds {
		if _, found := a[kind]; found {
			return true
		}
	}
	return false
}

// tags returns JUnit 5's tags, and JUnit 4's categories by their simple names.
func (a annotations) tags() []string {
	var tags []string
	for _, tag := range a[jupiter+"Tag"] {
		tags = append(tags, result.Tag(strings.TrimSpace(tag)))
	}
	for _, category := range a["org.junit.experimental.categories.Category"] {
		tags = append(tags, result.Tag(afterLast(category, ".$")))
	}
	return tags
}

// isSuite reports whether a class with these annotations runs other classes' tests.
func (a annotations) isSuite() bool {
	return a.has("org.junit.runners.Suite$SuiteClasses", "org.junit.platform.suite.api.Suite") ||
		slices.Contains(a["org.junit.runner.RunWith"], "org.junit.experimental.runners.Enclosed")
}

// isOtherFramework reports whether a class has tests of TestNG, Spock or JUnit 3, whose methods cannot be listed.
func (p *classpath) isOtherFramework(home, name string) bool {
	const testNG = "org.testng.annotations.Test"
	return slices.ContainsFunc(p.lineage(home, name), func(parent string) bool {
		c := p.load(home, parent)
		usesTestNG := c.has(testNG) || slices.ContainsFunc(c.methods, func(m member) bool { return m.has(testNG) })
		return usesTestNG || parent == "junit.framework.TestCase" || parent == "spock.lang.Specification"
	})
}

// tests returns those that a class runs: its own, inherited ones, and those of its @Nested classes.
func (p *classpath) tests(home, name string) []test {
	key := classKey{home: home, name: name}
	if _, known := p.testsOfClass[key]; !known {
		p.testsOfClass[key] = p.collectTests(home, name, surroundings{})
	}
	return p.testsOfClass[key]
}

// otherTests returns the methods of a class that TestNG's annotation marks, or that JUnit 3 takes for tests.
// A class of JUnit 3's that makes its own suite has none that can be told.
func (p *classpath) otherTests(home, name string) []test {
	if len(p.tests(home, name)) > 0 {
		return nil
	}
	lineage := p.lineage(home, name)
	isJUnit3 := slices.Contains(lineage, "junit.framework.TestCase")

	var tests []test
	for _, owner := range lineage {
		for _, m := range p.load(home, owner).methods {
			if isJUnit3 && m.name == "suite" {
				return nil
			}
			isTest := m.has(testNG+"Test") || isJUnit3 && m.public && strings.HasPrefix(m.name, "test") && m.descriptor == "()V"
			isOverridden := slices.ContainsFunc(tests, func(t test) bool { return t.name == m.name })
			if isTest && !isOverridden {
				tests = append(tests, test{method: method{class: name, name: m.name}, frame: owner + "." + m.name})
			}
		}
	}
	return tests
}

// surroundings are what the tests of a class get from it, from its parents and from the classes that it is @Nested in.
type surroundings struct {
	// classes are those that the class is @Nested in.
	classes   []string
	tags      []string
	teardowns []string
}

// collectTests returns the tests of a class and of its @Nested classes, given what the classes around it pass on.
func (p *classpath) collectTests(home, name string, around surroundings) []test {
	var tests []test
	var innerClasses []string
	for _, owner := range p.lineage(home, name) {
		c := p.load(home, owner)
		innerClasses = append(innerClasses, c.innerClasses...)
		around.tags = slices.Concat(around.tags, p.composed(home, c.annotations).tags())

		// A test in a subclass overrides one of the same name here. Two of one name in one class are overloads, and both run.
		inSubclasses := tests
		for _, m := range c.methods {
			all := p.composed(home, m.annotations)
			frame := owner + "." + m.name
			isOverridden := slices.ContainsFunc(inSubclasses, func(t test) bool { return t.name == m.name })
			if all.has(teardownAnnotations...) {
				around.teardowns = slices.Concat(around.teardowns, []string{frame})
			} else if all.has(testAnnotations...) && !isOverridden {
				own := method{class: name, name: m.name}
				tests = append(tests, test{method: own, tags: all.tags(), annotations: all, frame: frame})
			}
		}
	}

	for i := range tests {
		tags := slices.Concat(tests[i].tags, around.tags)
		slices.Sort(tags)
		tests[i].tags = slices.Compact(tags)
		tests[i].teardowns = around.teardowns
	}

	around.classes = slices.Concat(around.classes, []string{name})
	for _, inner := range innerClasses {
		// A @Nested class that extends a class around it inherits itself.
		isCycle := slices.Contains(around.classes, inner)
		if p.load(home, inner).has(jupiter+"Nested") && !isCycle {
			tests = append(tests, p.collectTests(home, inner, around)...)
		}
	}
	return tests
}

// find returns a method's test, which is empty if its class cannot be read.
// Overloads share a name, and so keep only the tags that all have, and no annotations.
func (p *classpath) find(home string, m method) test {
	// It looks from the outermost class inward, for the sake of the tags that those pass on.
	for _, class := range append(enclosingNames(m.class), m.class) {
		var found test
		for _, t := range p.tests(home, class) {
			if !t.isReportedAs(m) {
				continue
			}
			if found.name == "" {
				found = t
			} else {
				found.tags = commonTags(found.tags, t.tags)
				found.annotations = nil
			}
		}
		if found.name != "" {
			return found
		}
	}
	return test{}
}

func commonTags(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(tag string) bool { return !slices.Contains(b, tag) })
}
