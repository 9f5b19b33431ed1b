package maven

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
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
	methodOrderKey = "junit.jupiter.testmethod.order.default"
	classOrderKey  = "junit.jupiter.testclass.order.default"

	// These are the orderers whose work can be foreseen, by their simple names, and the lack of any.
	byAnnotation = "OrderAnnotation"
	byMethodName = "MethodName"
	byDefault    = "default"
	unknownOrder = ""
)

// A running is what decides the order of one module's tests.
type running struct {
	classes *classpath
	home    string
	// properties is the text of junit-platform.properties, and overrides that of all which may set the same keys.
	properties, overrides string
}

// place puts each test that was left out before the first result of its file that is not known to precede it.
func (s *session) place(withheld, results []*result.Result) []*result.Result {
	classes := newClasspath(s.modules)
	before := map[int][]*result.Result{}
	modules := map[string]running{}
	for _, left := range withheld {
		position := 0
		if module, ok := s.suite.moduleOf(methodOf(left.Test)); ok {
			if _, known := modules[module]; !known {
				modules[module] = s.runningOf(module, classes)
			}
			position = modules[module].positionOf(methodOf(left.Test), results)
		}
		before[position] = append(before[position], left)
	}
	var all []*result.Result
	for position, r := range results {
		all = append(append(all, before[position]...), r)
	}
	return append(all, before[len(results)]...)
}

// moduleOf returns the module of a method, if it is run exactly once.
func (s *suite) moduleOf(m method) (string, bool) {
	var modules []string
	for _, e := range s.executions {
		for _, c := range e.classes {
			if slices.ContainsFunc(c.tests, func(t test) bool { return t.method == m }) {
				modules = append(modules, e.module)
			}
		}
	}
	if len(modules) != 1 {
		return "", false
	}
	return modules[0], true
}

func (s *session) runningOf(module string, classes *classpath) running {
	home := testClasses(module)
	properties, _ := os.ReadFile(filepath.Join(home, "junit-platform.properties")) // if there is one
	overrides := []string{s.options()}
	for _, folder := range s.modules {
		pom, _ := os.ReadFile(filepath.Join(folder, "pom.xml"))
		overrides = append(overrides, string(pom))
	}
	for _, e := range s.suite.executions {
		overrides = append(overrides, fmt.Sprint(e.settings))
	}
	return running{classes, home, string(properties), strings.Join(overrides, "\n")}
}

func (o running) positionOf(left method, results []*result.Result) int {
	position, isPlaced := 0, false
	var previous method
	for i, r := range results {
		if outermost(r.Scope) != outermost(left.class) {
			continue
		}
		m := methodOf(r.Test)
		// A report that goes against the rules shows a setting that could not be read.
		if r.Concurrent || m.class == previous.class && o.precedes(m, previous) {
			return 0
		}
		previous = m
		isPlaced = isPlaced || !o.precedes(m, left)
		if !isPlaced {
			position = i + 1
		}
	}
	return position
}

// precedes reports whether one method of a file is known to run before another.
func (o running) precedes(a, b method) bool {
	if a.class == b.class {
		return o.methodPrecedes(a, b)
	}
	as, bs := o.nesting(a.class), o.nesting(b.class)
	shared := 0
	for shared < min(len(as), len(bs)) && as[shared] == bs[shared] {
		shared++
	}
	switch shared {
	case 0, len(bs):
		return false
	case len(as): // A class's own methods run before its nested classes.
		return true
	}
	first, second := o.classes.load(o.home, as[shared]), o.classes.load(o.home, bs[shared])
	isOrdered := o.orderer(as[shared-1], "TestClassOrder", classOrderKey) == byAnnotation
	return isOrdered && orderOf(first.annotations) < orderOf(second.annotations)
}

func (o running) methodPrecedes(a, b method) bool {
	first, second := o.classes.find(o.home, a), o.classes.find(o.home, b)
	if first.own == nil || second.own == nil {
		return false
	}
	orderer := o.orderer(a.class, "TestMethodOrder", methodOrderKey)
	if first.own.has("org.junit.Test") && orderer != byDefault {
		return false // JUnit 4 does not heed Jupiter's settings.
	}
	switch orderer {
	case byAnnotation:
		return orderOf(first.own) < orderOf(second.own)
	case byMethodName:
		return first.name < second.name
	case byDefault:
		// Where inherited methods go differs between versions.
		areOwn := first.frame == a.class+"."+first.name && second.frame == b.class+"."+second.name
		return areOwn && javaHash(first.name) < javaHash(second.name)
	}
	return false
}

// nesting returns a class after those that it is @Nested in.
func (o running) nesting(name string) []string {
	end := strings.LastIndexByte(name, '$')
	if end < 0 || !o.classes.load(o.home, name).has(jupiter+"Nested") {
		return []string{name}
	}
	return append(o.nesting(name[:end]), name)
}

var ordererSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(junit\.jupiter\.test\w+\.order\.default)\s*[=:]\s*(\S+)`)
})

// orderer returns the orderer that holds in a class, given the annotation and the key that can choose one.
func (o running) orderer(class, annotation, key string) string {
	configured := byDefault
	for _, setting := range ordererSetting().FindAllStringSubmatch(o.properties, -1) {
		if setting[1] == key {
			configured = junitOrderer(setting[2])
		}
	}
	if strings.Contains(o.overrides, key) {
		configured = unknownOrder
	}
	for depth, name := range slices.Backward(o.nesting(class)) {
		for _, parent := range o.classes.lineage(o.home, name) {
			c := o.classes.load(o.home, parent)
			all := o.classes.composed(o.home, c.annotations)
			isInJar := c.name == "" && !strings.HasPrefix(parent, "java.")
			if isInJar || all.has("org.junit.FixMethodOrder", "org.junit.runner.OrderWith", "org.junit.runner.RunWith") {
				return unknownOrder
			}
			if chosen := all[jupiter+annotation]; len(chosen) > 0 {
				// Only later versions pass an orderer of methods on to nested classes.
				isPassedOn := depth < len(o.nesting(class))-1 && key == methodOrderKey
				if isPassedOn && junitOrderer(chosen[0]) != configured {
					return unknownOrder
				}
				return junitOrderer(chosen[0])
			}
		}
	}
	return configured
}

// junitOrderer returns the simple name of an orderer that comes with JUnit.
func junitOrderer(class string) string {
	if outer, name, _ := strings.Cut(class, "$"); strings.HasPrefix(outer, jupiter) {
		return name
	}
	return unknownOrder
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
func javaHash(name string) (hash int32) {
	for _, unit := range utf16.Encode([]rune(name)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}
