package maven

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// noClass is a name that no test class has. A filter that is to include nothing has
// to include this, since one that has no pattern to include by lets every class pass.
const noClass = "none"

// exclusionFlags returns the flags that leave out some methods and other shards' classes. It writes the files that they name.
func (s *session) exclusionFlags(suite *suite, leftOut map[method]bool) ([]string, *result.Error) {
	var all []string
	for _, p := range plugins {
		flags, err := s.pluginExclusionFlags(suite, p, leftOut)
		if err != nil {
			what := "single tests"
			if len(suite.inOtherShards) > 0 {
				what = "a shard's tests"
			}
			return nil, &result.Error{Message: what + " cannot be chosen, since " + err.Error()}
		}
		if p == failsafe && len(flags) > 0 {
			s.leavesOutITs = true
		}
		all = append(all, flags...)
	}
	return all, nil
}

// pluginExclusionFlags does the work of exclusionFlags for one plugin.
func (s *session) pluginExclusionFlags(suite *suite, p plugin, leftOut map[method]bool) ([]string, error) {
	x, err := suite.exclude(p, leftOut, s.choice.narrowed)
	if err != nil {
		return nil, err
	}
	if len(x.file) == 0 {
		return x.flags, nil
	}

	path := filepath.Join(s.task.Scratch, p.name+"-excludes")
	if err := os.WriteFile(path, []byte(strings.Join(x.file, "\n")), 0o600); err != nil {
		return nil, err
	}
	return append([]string{"-D" + p.name + ".excludesFile=" + path}, x.flags...), nil
}

// An exclusion is how one plugin is told to leave tests out.
type exclusion struct {
	// file holds the lines of an excludes file, if one is needed.
	file  []string
	flags []string
}

// exclude returns how a plugin can leave out some methods, and other shards' classes.
// If the run is narrowed, every class that has no other methods goes too.
//
// An excludes file adds to each execution's own patterns, so it is the first choice. -Dtest
// takes their place, so it must repeat them, which it can only if they are the same everywhere.
func (s *suite) exclude(p plugin, leftOut map[method]bool, narrowed bool) (exclusion, error) {
	plan := s.planExclusion(p, leftOut, narrowed)
	if len(plan.patterns) == 0 && len(plan.dropped) == 0 {
		return exclusion{}, nil
	}
	// Either way ends the default exclusion of nested classes, so those have to be named.
	if !plan.hasSuiteClass {
		plan.patterns = append(plan.patterns, unstartedPatterns(plan.withClasses)...)
	}

	var x exclusion
	if plan.mayLeaveNoTests {
		x.flags = []string{allowNoTestsFlag}
	}
	if plan.fitsInFile() {
		x.file = plan.fileLines()
		return x, nil
	}
	flags, err := plan.propertyFlags()
	if err != nil {
		return exclusion{}, err
	}
	x.flags = append(x.flags, flags...)
	return x, nil
}

// An exclusionPlan is what one plugin has to leave out, whichever way it is told.
type exclusionPlan struct {
	plugin   plugin
	narrowed bool
	// executions are all the plugin's, and withClasses are those of them that start any class.
	executions, withClasses []*execution
	hasSuiteClass           bool

	// kept are the classes of this shard that still run, and dropped are those that need not start.
	kept, dropped []testClass
	// patterns are for all else that is left out: methods of the kept classes, and other classes.
	patterns []string
	// namesMethods means that some of those patterns are for methods.
	namesMethods bool
	// mayLeaveNoTests means that a module may have no test left.
	mayLeaveNoTests bool
}

func (s *suite) planExclusion(p plugin, leftOut map[method]bool, narrowed bool) exclusionPlan {
	plan := exclusionPlan{plugin: p, narrowed: narrowed}
	for _, e := range s.executions {
		if e.plugin != p {
			continue
		}
		plan.executions = append(plan.executions, e)
		if len(e.classes) > 0 {
			plan.withClasses = append(plan.withClasses, e)
		}
	}
	classes := classesOf(plan.withClasses)
	plan.hasSuiteClass = hasSuiteClass(classes)

	plan.kept = s.inThisShard(classes)
	if narrowed {
		plan.kept, plan.dropped = splitByNeed(plan.kept, leftOut)
	}

	methods := methodPatterns(plan.kept, leftOut)
	otherShards := s.otherShardsPatterns(classes)
	plan.patterns = slices.Concat(methods, otherShards)
	plan.namesMethods = len(methods) > 0
	plan.mayLeaveNoTests = narrowed || len(otherShards) > 0
	return plan
}

// splitByNeed returns the classes that have a test to run, and those that have none.
// It goes by their names, since a pattern holds for every module.
func splitByNeed(classes []testClass, leftOut map[method]bool) (needed, unneeded []testClass) {
	isNeeded := map[string]bool{}
	for _, class := range classes {
		for _, t := range class.tests {
			if !leftOut[t.method] {
				isNeeded[class.name] = true
			}
		}
	}

	for _, class := range classes {
		if isNeeded[class.name] {
			needed = append(needed, class)
		} else {
			unneeded = append(unneeded, class)
		}
	}
	return needed, unneeded
}

// methodPatterns returns, sorted, a pattern for each method to leave out of some classes and their @Nested classes.
func methodPatterns(classes []testClass, leftOut map[method]bool) []string {
	runs := map[string]bool{}
	for _, class := range classes {
		runs[class.name] = true
	}
	for _, name := range nestedClassesOf(classes) {
		runs[name] = true
	}

	var patterns []string
	for m := range leftOut {
		if runs[m.class] {
			patterns = append(patterns, methodPattern(m))
		}
	}
	slices.Sort(patterns)
	return patterns
}

// unstartedPatterns returns a pattern for each static nested class that none of some executions starts.
func unstartedPatterns(executions []*execution) []string {
	isStarted := map[string]bool{}
	for _, class := range classesOf(executions) {
		isStarted[class.name] = true
	}

	var patterns []string
	for _, e := range executions {
		for _, name := range e.unstarted {
			if !isStarted[name] {
				patterns = append(patterns, classPattern(name))
			}
		}
	}
	return patterns
}

// nestedClassesOf returns the @Nested classes that some classes run, sorted.
//
// Patterns ordinarily pick only the classes to start. But once one names a method,
// Surefire holds every test's own class against them all, and drops these without a word.
// Old versions do so for any -Dtest.
func nestedClassesOf(classes []testClass) []string {
	var names []string
	for _, class := range classes {
		for _, t := range class.tests {
			if t.class != class.name {
				names = append(names, t.class)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fitsInFile reports whether every execution that has classes can take an excludes file.
func (plan exclusionPlan) fitsInFile() bool {
	for _, e := range plan.withClasses {
		if !e.takesExcludesFile() {
			return false
		}
	}
	return true
}

// takesExcludesFile reports whether an excludes file that names methods would work, and leave out nothing else.
func (e *execution) takesExcludesFile() bool {
	wouldBeOverridden := e.settings["test"] != "" || e.settings["excludesFile"] != ""
	if e.isOld() || wouldBeOverridden {
		return false
	}

	// The user's patterns would then be held against the class of every test, as nestedClassesOf explains.
	users := slices.Concat(e.usersIncludes(), e.usersExcludes())
	if len(users) > 0 && hasSuiteClass(e.classes) {
		return false
	}
	for _, name := range nestedClassesOf(e.classes) {
		if !users.allowsClass(name) {
			return false
		}
	}
	return true
}

// fileLines returns the plan as the lines of an excludes file.
func (plan exclusionPlan) fileLines() []string {
	lines := slices.Clone(plan.patterns)
	for _, class := range plan.dropped {
		lines = append(lines, classPattern(class.name), nestedPattern(class.name))
	}
	return lines
}

// propertyFlags returns the plan as -Dtest, or as Failsafe's -Dit.test. It fails where that would change what else runs.
func (plan exclusionPlan) propertyFlags() ([]string, error) {
	p := plan.plugin
	if plan.hasSuiteClass {
		return nil, fmt.Errorf("it would take -D%s, which keeps a suite class from running its tests", p.testProperty)
	}
	first := plan.withClasses[0]
	for _, e := range plan.executions {
		if !slices.Equal(e.filter, first.filter) {
			return nil, fmt.Errorf("it would take -D%s, which overrides includes and excludes, "+
				"and those differ between the executions of %s", p.testProperty, p.name)
		}
	}

	// A module need not have a test that these patterns pick, but the user's own -Dtest must still find one in each.
	var flags []string
	usersMustMatch := first.settings["test"] != "" && len(plan.executions) > 1
	if plan.mayLeaveNoTests || !usersMustMatch {
		flags = strings.Fields(p.allowNoMatchFlags)
	}

	// Nested classes are named only where they must be, since one that is named may start in a fork of its own too.
	included := first.filter
	if plan.narrowed {
		included = narrowedFilter(included, plan.kept)
	} else if plan.namesMethods || slices.ContainsFunc(plan.withClasses, (*execution).isOld) {
		included = withNestedClasses(included, plan.kept)
	}
	excluded := parseFilter(strings.Join(plan.patterns, ","), "!")

	return append(flags, "-D"+p.testProperty+"="+strings.Join(slices.Concat(included, excluded), ",")), nil
}

// narrowedFilter returns a filter that runs only some classes, and of their methods only those that the user's filter did.
func narrowedFilter(users filter, classes []testClass) filter {
	narrowed := filter{classPattern(noClass)}
	if slices.ContainsFunc(users, namesMethod) {
		for _, class := range classes {
			for _, t := range class.tests {
				narrowed = append(narrowed, methodPattern(t.method))
			}
		}
		return narrowed
	}

	for _, class := range classes {
		narrowed = append(narrowed, classPattern(class.name))
	}
	return withNestedClasses(narrowed, classes)
}

// withNestedClasses returns a filter that still runs the @Nested classes of some classes when methods are named beside it.
// A filter that names methods already has had that effect all along, and so stays as it is.
func withNestedClasses(f filter, classes []testClass) filter {
	if slices.ContainsFunc(f, namesMethod) {
		return f
	}
	nested := nestedClassesOf(classes)

	f = slices.DeleteFunc(slices.Clone(f), func(pattern string) bool {
		excluded, excludes := strings.CutPrefix(pattern, "!")
		isExcluded := func(name string) bool { return matches(excluded, method{class: name}) }
		return excludes && slices.ContainsFunc(nested, isExcluded)
	})
	for _, name := range nested {
		if !f.allowsClass(name) {
			f = append(f, classPattern(name))
		}
	}
	return f
}
