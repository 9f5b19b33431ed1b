package maven

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"sickbay/internal/core/result"
)

// A test that was left out is in no report, yet only the skips that would have followed it are in doubt.
// So its place is worked out from JUnit's rules of order.

const (
	junitPropertiesFile = "junit-platform.properties"

	// These keys choose the orderers of methods and of classes, where no annotation does.
	methodOrderKey = "junit.jupiter.testmethod.order.default"
	classOrderKey  = "junit.jupiter.testclass.order.default"

	// These are the orderers whose work can be foreseen, by their simple names, and the lack of any.
	byAnnotation = "OrderAnnotation"
	byMethodName = "MethodName"
	byDefault    = "default"
	unknownOrder = ""
)

// insertWithheld returns the results of a run together with the tests that were left out of it.
// Each of those goes before the first result of its file that is not known to precede it.
func (s *session) insertWithheld(withheld, results []*result.Result) []*result.Result {
	classes := newClasspath(s.modules)
	orders := map[string]moduleOrder{}
	positionOf := func(m method) int {
		module, runsOnce := s.suite.onlyModuleOf(m)
		if !runsOnce {
			return 0
		}
		if _, known := orders[module]; !known {
			orders[module] = s.readModuleOrder(module, classes)
		}
		return orders[module].positionOf(m, results)
	}

	insertions := map[int][]*result.Result{}
	for _, test := range withheld {
		position := positionOf(methodOf(test.Test))
		insertions[position] = append(insertions[position], test)
	}

	var all []*result.Result
	for position, r := range results {
		all = append(all, insertions[position]...)
		all = append(all, r)
	}
	return append(all, insertions[len(results)]...)
}

// onlyModuleOf returns the module of a method. It reports false unless exactly one class runs that method, once.
func (s *suite) onlyModuleOf(m method) (string, bool) {
	var modules []string
	for _, e := range s.executions {
		for _, class := range e.classes {
			if slices.ContainsFunc(class.tests, func(t test) bool { return t.method == m }) {
				modules = append(modules, e.module)
			}
		}
	}
	if len(modules) != 1 {
		return "", false
	}
	return modules[0], true
}

// A moduleOrder is all that decides the order of one module's tests.
type moduleOrder struct {
	classes *classpath
	// home is the folder of the module's test classes.
	home string
	// properties is the text of junit-platform.properties.
	properties string
	// overrides is the text of all else that may set the same keys.
	overrides string
}

func (s *session) readModuleOrder(module string, classes *classpath) moduleOrder {
	overrides := []string{s.allOptions()}
	for _, folder := range s.modules {
		overrides = append(overrides, textOf(folder, pomFile))
	}
	for _, e := range s.suite.executions {
		overrides = append(overrides, fmt.Sprint(e.settings))
	}

	home := testClassesDir(module)
	return moduleOrder{
		classes:    classes,
		home:       home,
		properties: textOf(home, junitPropertiesFile),
		overrides:  strings.Join(overrides, "\n"),
	}
}

// positionOf returns the position among some results up to which those of a method's file are known to precede it.
// Where nothing is known that is 0, which leaves every skip in doubt.
func (o moduleOrder) positionOf(leftOut method, results []*result.Result) int {
	position := 0
	isPlaced := false
	var previous method
	for i, r := range results {
		if outermost(r.Scope) != outermost(leftOut.class) {
			continue
		}
		current := methodOf(r.Test)

		// A report that goes against the rules shows a setting that could not be read.
		breaksRules := current.class == previous.class && o.precedes(current, previous)
		if r.Concurrent || breaksRules {
			return 0
		}
		previous = current

		if !isPlaced && o.precedes(current, leftOut) {
			position = i + 1
		} else {
			isPlaced = true
		}
	}
	return position
}

// precedes reports whether one method of a file is known to run before another.
func (o moduleOrder) precedes(a, b method) bool {
	if a.class == b.class {
		return o.methodPrecedes(a, b)
	}
	return o.classPrecedes(a.class, b.class)
}

// classPrecedes reports whether the methods of one class are known to run before those of another in the same file.
func (o moduleOrder) classPrecedes(a, b string) bool {
	pathA := o.classes.nesting(o.home, a)
	pathB := o.classes.nesting(o.home, b)
	shared := 0
	for shared < min(len(pathA), len(pathB)) && pathA[shared] == pathB[shared] {
		shared++
	}

	// A class's own methods run before its nested classes.
	areUnrelated := shared == 0
	if aIsInB := shared == len(pathB); areUnrelated || aIsInB {
		return false
	}
	if bIsInA := shared == len(pathA); bIsInA {
		return true
	}

	// They are in two classes that are @Nested side by side, whose order is known only if annotations give it.
	if o.orderer(pathA[shared-1], "TestClassOrder", classOrderKey) != byAnnotation {
		return false
	}
	first := o.classes.load(o.home, pathA[shared])
	second := o.classes.load(o.home, pathB[shared])
	return orderOf(first.annotations) < orderOf(second.annotations)
}

// methodPrecedes reports whether one method is known to run before another of the same class.
func (o moduleOrder) methodPrecedes(a, b method) bool {
	first := o.classes.find(o.home, a)
	second := o.classes.find(o.home, b)
	if first.annotations == nil || second.annotations == nil {
		return false
	}
	orderer := o.orderer(a.class, "TestMethodOrder", methodOrderKey)
	if first.annotations.has("org.junit.Test") && orderer != byDefault {
		return false // JUnit 4 does not heed Jupiter's settings.
	}

	switch orderer {
	case byAnnotation:
		return orderOf(first.annotations) < orderOf(second.annotations)
	case byMethodName:
		return first.name < second.name
	case byDefault:
		// Where inherited methods go differs between versions.
		return !first.isInherited() && !second.isInherited() && javaHash(first.name) < javaHash(second.name)
	default:
		return false
	}
}

// orderer returns the orderer that holds in a class, given the annotation and the key that can choose one.
// The annotation of the innermost class that has one decides, and otherwise the key.
func (o moduleOrder) orderer(class, annotation, key string) string {
	configured := o.configuredOrderer(key)
	for _, name := range slices.Backward(o.classes.nesting(o.home, class)) {
		declared, decides := o.declaredOrderer(name, annotation)
		if !decides {
			continue
		}
		// Only later versions pass an orderer of methods on to nested classes.
		isPassedOn := name != class && key == methodOrderKey
		if isPassedOn && declared != configured {
			return unknownOrder
		}
		return declared
	}
	return configured
}

var ordererSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(junit\.jupiter\.test\w+\.order\.default)\s*[=:]\s*(\S+)`)
})

// configuredOrderer returns the orderer that a key chooses. It is known only if nothing but JUnit's own file sets that key.
func (o moduleOrder) configuredOrderer(key string) string {
	if strings.Contains(o.overrides, key) {
		return unknownOrder
	}
	orderer := byDefault
	for _, match := range ordererSetting().FindAllStringSubmatch(o.properties, -1) {
		if match[1] == key {
			orderer = junitOrderer(match[2])
		}
	}
	return orderer
}

// junit4Orderers are the annotations of JUnit 4 that may change the order of a class's methods.
var junit4Orderers = []string{"org.junit.FixMethodOrder", "org.junit.runner.OrderWith", "org.junit.runner.RunWith"}

// declaredOrderer returns the orderer that an annotation chooses on a class or its parents.
// It reports false if they are known to choose none.
func (o moduleOrder) declaredOrderer(class, annotation string) (string, bool) {
	for _, name := range o.classes.lineage(o.home, class) {
		c := o.classes.load(o.home, name)
		all := o.classes.composed(o.home, c.annotations)

		isInJar := c.name == "" && !strings.HasPrefix(name, "java.")
		if isInJar || all.has(junit4Orderers...) {
			return unknownOrder, true
		}
		if chosen := all[jupiter+annotation]; len(chosen) > 0 {
			return junitOrderer(chosen[0]), true
		}
	}
	return unknownOrder, false
}

// junitOrderer returns the simple name of an orderer that comes with JUnit. The order of any other is unknown.
func junitOrderer(class string) string {
	outer, name, _ := strings.Cut(class, "$")
	if !strings.HasPrefix(outer, jupiter) {
		return unknownOrder
	}
	return name
}

// orderOf returns the value of @Order, or that which JUnit takes where there is none.
func orderOf(a annotations) int {
	const unordered = math.MaxInt32 / 2
	order, err := strconv.Atoi(cmp.Or(a[jupiter+"Order"]...))
	if err != nil {
		return unordered
	}
	return order
}

// javaHash is String.hashCode, by which JUnit sorts the methods of a class that has no orderer.
func javaHash(name string) int32 {
	const multiplier = 31
	var hash int32
	for _, unit := range utf16.Encode([]rune(name)) {
		hash = multiplier*hash + int32(unit)
	}
	return hash
}
