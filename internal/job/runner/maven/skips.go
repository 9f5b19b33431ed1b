package maven

import (
	"cmp"
	"encoding/xml"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// Reports do not say whether a skip was declared or came about at run time, so the test's annotations are asked.

var (
	disablers = []string{jupiter + "Disabled", "org.junit.Ignore"}

	// machineConditions are JUnit's conditions that no test can sway, by how JUnit starts the reason that each gives.
	machineConditions = map[string][]string{
		"Disabled on operating system": {"EnabledOnOs", "DisabledOnOs"},
		"Disabled on architecture":     {"EnabledOnOs", "DisabledOnOs"},
		"Disabled on JRE version":      {"EnabledOnJre", "DisabledOnJre", "EnabledForJreRange", "DisabledForJreRange"},
		"Environment variable [":       {"EnabledIfEnvironmentVariable", "DisabledIfEnvironmentVariable"},
	}
)

// around returns the annotations of a class, and of those that it is @Nested in.
func (p *classpath) around(home, name string) (all []annotations) {
	for {
		c := p.load(home, name)
		all = append(all, p.composed(home, c.annotations))
		end := strings.LastIndexByte(name, '$')
		if end < 0 || !c.has(jupiter+"Nested") {
			return all
		}
		name = name[:end]
	}
}

// isDeclaredSkip reports whether a test's annotations account for its skip. A test with a machine's condition may meet
// that and skip for another reason, so the reason is asked for too.
func isDeclaredSkip(all []annotations, reason func() string) bool {
	for _, a := range all {
		if a.has(disablers...) {
			return true
		}
		for start, conditions := range machineConditions {
			for _, condition := range conditions {
				if a.has(jupiter+"condition."+condition) && strings.HasPrefix(reason(), start) {
					return true
				}
			}
		}
	}
	return false
}

// skipReasons returns the message of each skip in a report, by class and name.
func skipReasons(path string) map[method]string {
	var report struct {
		Cases []struct {
			Class   string `xml:"classname,attr"`
			Name    string `xml:"name,attr"`
			Skipped struct {
				Message string `xml:"message,attr"`
			} `xml:"skipped"`
		} `xml:"testcase"`
	}
	// A skip whose reason cannot be read is taken for one at run time.
	data, _ := os.ReadFile(path)
	_ = xml.Unmarshal(data, &report)
	reasons := map[method]string{}
	for _, c := range report.Cases {
		reasons[method{c.Class, c.Name}] = c.Skipped.Message
	}
	return reasons
}

// isClassMark reports whether a result stands for a whole class that was skipped or cut short, as Surefire 2 writes.
func isClassMark(r *result.Result) bool {
	return r.Outcome == result.Skipped && (r.Name() == r.Scope || r.Name() == "")
}

var parallelSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`junit\.jupiter\.execution\.parallel\.enabled\s*[=>:]\s*true|` +
		`(<parallel>|-Dparallel=)\s*(all|both|\w*[mM]ethods)`)
})

// runsMethodsAtOnce reports whether a module's tests may overlap, so that their order in a report says nothing.
func (s *session) runsMethodsAtOnce(module string) bool {
	properties, _ := os.ReadFile(filepath.Join(testClasses(module), "junit-platform.properties")) // if there is one
	pom, _ := os.ReadFile(filepath.Join(module, "pom.xml"))
	parent, _ := os.ReadFile(filepath.Join(s.modules[0], "pom.xml"))
	return parallelSetting().MatchString(strings.Join([]string{string(properties), string(pom), string(parent), s.options()}, "\n"))
}

// inRunningOrder sorts reports by when they were written. The exception is a class with nested
// classes in reports of their own: its report comes after theirs, but its methods ran first.
func inRunningOrder(reports []output) []output {
	times := map[string]int64{}
	for _, o := range reports {
		if info, err := os.Stat(o.path); err == nil {
			times[o.path] = info.ModTime().UnixNano()
		}
	}
	started := maps.Clone(times)
	for _, o := range reports {
		for end := len(filepath.Dir(o.path)); end < len(o.path); end++ {
			if outer := o.path[:end] + ".xml"; o.path[end] == '$' && times[outer] != 0 {
				started[outer] = min(started[outer], times[o.path])
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(reports), func(a, b output) int {
		if started[a.path] != started[b.path] {
			return cmp.Compare(started[a.path], started[b.path])
		}
		return strings.Count(a.path, "$") - strings.Count(b.path, "$")
	})
}

// unreportedSkips returns a skip for each method that was to generate tests, and left no result although its class ran.
// Surefire 3 writes nothing for a factory, or a source of parameters, whose assumption fails.
func (s *suite) unreportedSkips(ran []*result.Result, left map[method]bool) (skips []*result.Result) {
	classes, methods := map[string]bool{}, map[method]bool{}
	for _, r := range ran {
		classes[outermost(r.Scope)] = true
		methods[methodOf(r.Test)] = true
	}
	silent := map[method]bool{}
	for _, e := range s.executions {
		for _, c := range e.classes {
			for _, t := range c.tests {
				mayBeFiltered := e.settings["groups"] != "" || e.settings["excludedGroups"] != "" && len(t.tags) > 0
				wasDue := classes[outermost(t.class)] && !left[t.method] && !mayBeFiltered
				if wasDue && t.own.has(generators...) && !t.own.has(disablers...) && !methods[t.method] {
					silent[t.method] = true
				}
			}
		}
	}
	for _, r := range s.tests() {
		if silent[methodOf(r.Test)] {
			r.SelfSkipped = true
			skips = append(skips, r)
		}
	}
	return skips
}
