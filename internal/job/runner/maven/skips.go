package maven

import (
	"encoding/xml"
	"os"
	"strings"

	"sickbay/internal/core/result"
)

// Reports do not say whether a skip was declared or came about at run time, so the test's annotations are asked.

var (
	// disablers are the annotations that always skip a test.
	disablers = []string{jupiter + "Disabled", "org.junit.Ignore"}

	// machineConditions are JUnit's conditions that no test can sway, by how JUnit starts the reason that each gives.
	machineConditions = map[string][]string{
		"Disabled on operating system": {"EnabledOnOs", "DisabledOnOs"},
		"Disabled on architecture":     {"EnabledOnOs", "DisabledOnOs"},
		"Disabled on JRE version":      {"EnabledOnJre", "DisabledOnJre", "EnabledForJreRange", "DisabledForJreRange"},
		"Environment variable [":       {"EnabledIfEnvironmentVariable", "DisabledIfEnvironmentVariable"},
	}
)

// isDeclaredSkip reports whether the annotations of a test and its classes account for its skip.
// A test with a machine's condition may meet that and skip for another reason, so the reason is asked for too.
func isDeclaredSkip(all []annotations, reason func() string) bool {
	for _, a := range all {
		if a.has(disablers...) {
			return true
		}
		for start, conditions := range machineConditions {
			if a.hasCondition(conditions) && strings.HasPrefix(reason(), start) {
				return true
			}
		}
	}
	return false
}

// hasCondition reports whether any of JUnit's conditions, given by their simple names, is among the annotations.
func (a annotations) hasCondition(names []string) bool {
	for _, name := range names {
		if a.has(jupiter + "condition." + name) {
			return true
		}
	}
	return false
}

// skipReasons returns the message of each skip in a report, by class and name.
// It ignores errors, since a skip whose reason cannot be read is taken for one at run time.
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
	data, _ := os.ReadFile(path)
	_ = xml.Unmarshal(data, &report)

	reasons := map[method]string{}
	for _, c := range report.Cases {
		reasons[method{class: c.Class, name: c.Name}] = c.Skipped.Message
	}
	return reasons
}

// standsForClass reports whether a result is for a whole class that was skipped or cut short, as Surefire 2 writes.
func standsForClass(r *result.Result) bool {
	return r.Outcome == result.Skipped && (r.Name() == r.Scope || r.Name() == "")
}

// unreportedSkips returns a skip for each method that was to generate tests, and left no result although its class ran.
// Surefire 3 writes nothing for a factory, or a source of parameters, whose assumption fails.
func (s *suite) unreportedSkips(ran []*result.Result, leftOut map[method]bool) []*result.Result {
	methodRan := methodsOfResults(ran)
	classRan := map[string]bool{}
	for _, r := range ran {
		classRan[outermost(r.Scope)] = true
	}

	unreported := map[method]bool{}
	for e, t := range s.declaredTests() {
		generatesTests := t.annotations.has(generators...) && !t.annotations.has(disablers...)
		wasDue := classRan[outermost(t.class)] && !leftOut[t.method] && !e.mayFilterByTag(t)
		if generatesTests && wasDue && !methodRan[t.method] {
			unreported[t.method] = true
		}
	}

	var skips []*result.Result
	for _, r := range s.tests() {
		if unreported[methodOf(r.Test)] {
			r.SelfSkipped = true
			skips = append(skips, r)
		}
	}
	return skips
}

// mayFilterByTag reports whether the execution's choice of tags may keep a test from running.
func (e *execution) mayFilterByTag(t test) bool {
	mayBeExcluded := e.settings["excludedGroups"] != "" && len(t.tags) > 0
	return e.settings["groups"] != "" || mayBeExcluded
}
