package maven

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

// This file is what other build tools of the JVM share with Maven: how classes are read, and how tests are named.

// testNG starts the names of TestNG's annotations.
const testNG = "org.testng.annotations."

// Classes reads the compiled classes of one module's tests. It does not look into jars.
type Classes struct {
	path *classpath
	home string
}

// NewClasses returns a reader of the classes in some folders, of which there must be at least one.
func NewClasses(folders []string) Classes {
	path := newClasspath(nil)
	path.folders = folders[1:]
	return Classes{path: path, home: folders[0]}
}

// A Declaration is what a class file says of a test's method.
type Declaration struct {
	Class, Method string
	// Signature is what JUnit 5 puts after the name of a method that is one test, such as "(TestInfo)". Others have none.
	Signature string
	Tags      []string
	// Generates means that the method makes any number of tests at run time.
	Generates bool
}

// Declarations returns the tests that running a class runs. An abstract or a @Nested class runs only through another.
func (c Classes) Declarations(class string) []Declaration {
	if loaded := c.path.load(c.home, class); loaded.abstract || loaded.has(jupiter+"Nested") {
		return nil
	}

	var all []Declaration
	for _, t := range c.path.tests(c.home, class) {
		declared := Declaration{Class: t.class, Method: t.name, Tags: t.tags, Generates: t.annotations.has(generators...)}
		if t.annotations.has(jupiter + "Test") {
			declared.Signature = c.signatureOf(t)
		}
		all = append(all, declared)
	}
	for _, m := range c.methodsOf(class) {
		if m.has(testNG + "Test") {
			all = append(all, Declaration{Class: class, Method: m.name, Generates: !strings.HasPrefix(m.descriptor, "()")})
		}
	}
	return all
}

// methodsOf returns the methods that a class declares or inherits.
func (c Classes) methodsOf(class string) []member {
	var all []member
	for _, owner := range c.path.lineage(c.home, class) {
		all = append(all, c.path.load(c.home, owner).methods...)
	}
	return all
}

func (c Classes) signatureOf(t test) string {
	for _, m := range c.path.load(c.home, strings.TrimSuffix(t.frame, "."+t.name)).methods {
		if m.name == t.name && c.path.composed(c.home, m.annotations).has(jupiter+"Test") {
			return signature(m.descriptor)
		}
	}
	return ""
}

// primitives holds the names of Java's primitive types, by their letters in a descriptor.
var primitives = map[byte]string{
	'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'Z': "boolean",
}

// signature returns a method's parameters by the simple names of their types: "(int, String[])" for "(I[Ljava/lang/String;)V".
func signature(descriptor string) string {
	rest, _, _ := strings.Cut(strings.TrimPrefix(descriptor, "("), ")")
	var types []string
	brackets := ""
	for rest != "" {
		letter := rest[0]
		rest = rest[1:]
		if letter == '[' {
			brackets += "[]"
			continue
		}
		name := primitives[letter]
		if letter == 'L' {
			name, rest, _ = strings.Cut(rest, ";")
		}
		types = append(types, afterLast(name, "/$")+brackets)
		brackets = ""
	}
	return "(" + strings.Join(types, ", ") + ")"
}

// MayRunUndeclared reports whether running a class may run tests that Declarations lacks, as a suite or a Spock class does.
func (c Classes) MayRunUndeclared(class string) bool {
	loaded := c.path.load(c.home, class)
	return !loaded.abstract && (loaded.isSuite() || c.path.isOtherFramework(c.home, class))
}

// Tags returns the tags of a test's method.
func (c Classes) Tags(class, name string) []string {
	return c.path.find(c.home, method{class: class, name: name}).tags
}

// IsFixture reports whether a method is a set-up or teardown of TestNG's, whose failure that reports as a test's.
func (c Classes) IsFixture(class, name string) bool {
	return slices.ContainsFunc(c.methodsOf(class), func(m member) bool {
		for kind := range m.annotations {
			if m.name == name && (strings.HasPrefix(kind, testNG+"Before") || strings.HasPrefix(kind, testNG+"After")) {
				return true
			}
		}
		return false
	})
}

// HasDependents reports whether some test of a class depends on other tests, as TestNG allows even across classes.
func (c Classes) HasDependents(class string) bool {
	for _, owner := range c.path.lineage(c.home, class) {
		for _, folder := range slices.Concat([]string{c.home}, c.path.folders) {
			// The names of an annotation's elements are among the constants of the file.
			data := textOf(folder, classFile(owner))
			if strings.Contains(data, "dependsOnMethods") || strings.Contains(data, "dependsOnGroups") {
				return true
			}
		}
	}
	return false
}

// TeardownFailure returns the first failure of a method's result that came from a teardown, and reports whether there is one.
func (c Classes) TeardownFailure(r *result.Result, name string) (result.Failure, bool) {
	return teardownFailure(r, c.path.find(c.home, method{class: r.Scope, name: name}))
}

// DeclaresSkip reports whether the annotations of a method and its classes account for its skip.
// A condition on the machine does so only if it is known that no assumption failed.
func (c Classes) DeclaresSkip(class, name string, assumptionsHeld bool) bool {
	declared := c.path.find(c.home, method{class: class, name: name})
	for _, a := range append(c.path.enclosingAnnotations(c.home, class), declared.annotations) {
		if a.has(disablers...) {
			return true
		}
		for _, conditions := range machineConditions {
			if assumptionsHeld && a.hasCondition(conditions) {
				return true
			}
		}
	}
	return false
}

// CompleteNames gives the results of a build their files, and their modules where those are needed, as under Maven.
// It takes the folders of all the build's modules, and the results by their module's.
func CompleteNames(repo checkout.Repo, modules []string, results map[string][]*result.Result) {
	s := &sources{repo: repo, files: map[string]map[string]string{}, texts: map[string]string{}}
	for _, module := range modules {
		sourceSets, _ := os.ReadDir(filepath.Join(module, "src")) // A module need not have sources.
		for _, set := range sourceSets {
			if !strings.Contains(strings.ToLower(set.Name()), "test") {
				continue
			}
			for _, language := range languages {
				s.addFiles(module, filepath.Join(module, "src", set.Name(), language))
			}
		}
	}

	var tests []moduleResult
	for module, inModule := range results {
		for _, r := range inModule {
			if file := s.filesOf(r.Scope)[module]; file != "" {
				r.File = repo.Locate(file)
			}
			tests = append(tests, moduleResult{Result: r, module: module})
		}
	}
	s.completeNames(tests)
}
