package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sickbay/internal/job/runner/jvm"
)

// A layout is what a listing has learned of a command's tests, for the trials that follow it. It has no absolute
// path, since the command that reproduces a trial is worked out for the user's checkout and not for the copy.
type layout struct{ Modules []moduleLayout }

// A moduleLayout is one execution that has tests.
type moduleLayout struct {
	// Module and TestClasses are folders, relative to the repository.
	Module, TestClasses string
	Version             string
	// Place is its number, from 0, among its plugin's executions for those test classes, which number Places.
	Place, Places int
	// Classes are in their usual order.
	Classes []classLayout
	// LeftOut holds the methods that the execution's patterns leave out, as "CLASS#METHOD".
	LeftOut []string

	// NeedsMaven means that only Maven can be trusted to run these tests as it does.
	NeedsMaven bool
	// IsParallel means that tests may run at once, and PerClass that each class has a JVM of its own.
	IsParallel, PerClass bool
	Timeout              time.Duration
}

// id tells an execution of Surefire from all others.
func (m moduleLayout) id() string { return m.TestClasses + "#" + strconv.Itoa(m.Place) }

// A classLayout is a class that an execution starts.
type classLayout struct {
	Name string
	// Methods are the tests that it has itself, in JUnit's default order. Those of its nested classes are not among them.
	Methods []string
	// IsJupiter means that JUnit 5 runs those, and HasOwnOrder that they may not run in the default order.
	IsJupiter, HasOwnOrder bool
}

// shelf returns where the session's command keeps a kind of thing, given what else that depends on.
func (s *session) shelf(kind string, key ...string) jvm.Shelf {
	words := slices.Concat([]string{s.task.Repo.Locate(s.modules[0])}, s.args.optionWords(), s.args.goals)
	words = slices.DeleteFunc(words, func(word string) bool { return word == "clean" })
	command := strings.ReplaceAll(strings.Join(words, " "), s.task.Repo.Root, "")
	return jvm.NewShelf(s.task.Lasting, "maven-"+kind, append(key, command)...)
}

// keptLayout returns the layout that a listing has left, and reports whether there is one.
func (s *session) keptLayout() (layout, bool) {
	var kept layout
	isKept := s.task.Lasting != "" && s.shelf("layout").Get(&kept)
	return kept, isKept
}

// keepLayout leaves what a survey has found for later trials.
func (s *session) keepLayout(suite *suite) error {
	classes := newClasspath(s.modules)
	var found layout
	for _, e := range suite.executions {
		if !slices.ContainsFunc(e.classes, testClass.hasTests) {
			continue
		}
		seconds, _ := strconv.Atoi(e.settings["forkedProcessTimeoutInSeconds"]) // There need not be a limit.
		siblings := slices.DeleteFunc(slices.Clone(suite.executions), func(other *execution) bool {
			return other.plugin != e.plugin || other.settings["testClassesDirectory"] != e.settings["testClassesDirectory"]
		})
		found.Modules = append(found.Modules, moduleLayout{
			Module:      s.task.Repo.Locate(e.module),
			TestClasses: s.task.Repo.Locate(e.settings["testClassesDirectory"]),
			Version:     e.version,
			Place:       slices.Index(siblings, e),
			Places:      len(siblings),
			Classes:     s.classLayouts(e, classes),
			LeftOut:     e.leftOutMethods(classes),
			NeedsMaven:  s.needsMaven(e),
			IsParallel:  e.hasParallelSetting() || s.setsParallelMethods(e.module),
			PerClass:    e.forksPerClass(),
			Timeout:     time.Duration(seconds) * time.Second,
		})
	}
	return s.shelf("layout").Put(found)
}

func (c testClass) hasTests() bool { return len(c.tests) > 0 || c.isSuite || c.isOtherFramework }

var phrasedNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<usePhrasedTestCase\w+>\s*true`) })

// needsMaven reports whether the launcher might give an execution's tests other names or outcomes than Maven does.
func (s *session) needsMaven(e *execution) bool {
	isSet := func(setting string) bool { return strings.Trim(e.settings[setting], "[]") != "" }

	runsInMaven := e.settings["forkCount"] == "0" || slices.Contains([]string{"never", "none"}, e.settings["forkMode"])
	findsTestsElsewhere := isSet("dependenciesToScan") || isSet("suiteXmlFiles")
	renamesTests := isSet("reportNameSuffix") || phrasedNames().MatchString(s.allPOMs())
	reversesMethods := e.settings["runOrder"] == "reversealphabetical" && isAtLeast(e.version, "3.6")
	evadesSpy := isSet("debugForkedProcess") && e.settings["debugForkedProcess"] != endAtOnce

	return e.plugin != surefire || e.followsService || runsInMaven || findsTestsElsewhere || renamesTests ||
		reversesMethods || evadesSpy
}

func (e *execution) hasParallelSetting() bool {
	hasSeveralForks := !slices.Contains([]string{"", "0", "1"}, e.settings["forkCount"])
	return hasSeveralForks || !slices.Contains([]string{"", "none"}, e.settings["parallel"])
}

func (e *execution) forksPerClass() bool {
	return e.settings["reuseForks"] == "false" || slices.Contains([]string{"always", "pertest"}, e.settings["forkMode"])
}

// classLayouts returns the classes of an execution in their usual order. Surefire leaves that to the file system,
// unless it is told to sort them. Its other orders change from run to run, so they are not followed.
func (s *session) classLayouts(e *execution, classes *classpath) []classLayout {
	home := e.settings["testClassesDirectory"]
	order := s.readModuleOrder(e.module, classes)

	var all []classLayout
	for _, class := range e.classes {
		described := classLayout{Name: class.name}
		for _, t := range slices.Concat(classes.tests(home, class.name), classes.otherTests(home, class.name)) {
			if t.class == class.name {
				described.Methods = append(described.Methods, t.name)
				described.IsJupiter = t.annotations.has(jupiter+"Test") || t.annotations.has(generators...)
			}
		}
		slices.SortFunc(described.Methods, func(a, b string) int { return cmp.Compare(javaHash(a), javaHash(b)) })
		described.HasOwnOrder = order.orderer(class.name, "TestMethodOrder", methodOrderKey) != byDefault
		all = append(all, described)
	}

	places := map[string]int{}
	numberFiles(home, "", places)
	slices.SortStableFunc(all, func(a, b classLayout) int {
		switch e.settings["runOrder"] {
		case "alphabetical":
			return cmp.Compare(a.Name, b.Name)
		case "reversealphabetical":
			return cmp.Compare(b.Name, a.Name)
		default:
			return cmp.Compare(places[classFile(a.Name)], places[classFile(b.Name)])
		}
	})
	return all
}

// numberFiles numbers the files under a folder, depth first and as the system lists them, which is how Surefire finds them.
func numberFiles(root, prefix string, places map[string]int) {
	folder, err := os.Open(filepath.Join(root, prefix))
	if err != nil {
		return
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(0) // What cannot be listed has no class that Surefire could run.
	for _, entry := range entries {
		if entry.IsDir() {
			numberFiles(root, prefix+entry.Name()+"/", places)
		} else {
			places[prefix+entry.Name()] = len(places)
		}
	}
}

// leftOutMethods returns the methods of the execution's classes that its patterns leave out.
func (e *execution) leftOutMethods(classes *classpath) []string {
	if !slices.ContainsFunc(e.filter, namesMethod) {
		return nil
	}
	home := e.settings["testClassesDirectory"]
	var leftOut []string
	for _, class := range e.classes {
		for _, t := range slices.Concat(classes.tests(home, class.name), classes.otherTests(home, class.name)) {
			if !e.allows(class.name, t) {
				leftOut = append(leftOut, t.class+"#"+t.name)
			}
		}
	}
	return leftOut
}

// starts reports whether the execution starts a class, or one that encloses it.
func (m moduleLayout) starts(class string) bool {
	names := append(enclosingNames(class), class)
	return slices.ContainsFunc(m.Classes, func(c classLayout) bool { return slices.Contains(names, c.Name) })
}

// isAtLeast reports whether a version of Surefire is some other or a later one. A milestone comes before its release.
func isAtLeast(version, least string) bool {
	return slices.Compare(versionNumbers(version), versionNumbers(least)) >= 0
}

// versionNumbers returns the three numbers of a version, and then that of its milestone.
func versionNumbers(version string) []int {
	const release = 1000
	numbers := []int{0, 0, 0, release}
	dotted, milestone, isMilestone := strings.Cut(version, "-M")
	for i, part := range strings.SplitN(dotted, ".", 3) {
		numbers[i], _ = strconv.Atoi(part) // Anything else counts as 0.
	}
	if isMilestone {
		numbers[3], _ = strconv.Atoi(milestone)
	}
	return numbers
}
