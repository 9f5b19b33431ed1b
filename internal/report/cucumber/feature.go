package cucumber

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A feature gathers the elements of one file into scenarios.
type feature struct {
	name, keyword, uri string
	location, status   string // behave's
	tags               []any

	scenarios []scenario
	errors    []result.Error

	background *element // waits for the scenario that it ran for
	outline    *element // a template that waits for its first row
}

// add takes in the feature's next element.
func (f *feature) add(e *element) {
	switch {
	case e.Type == "background":
		f.dropBackground()
		// A background without results is a template, whose steps each scenario has too.
		if e.hasResults() {
			f.background = e
		}
	case e.Type == "scenario_outline" && !e.hasResults():
		f.dropOutline()
		f.outline = e
	case e.Type == "scenario" || e.Keyword != "" || len(e.stepsAndHooks()) > 0:
		f.addScenario(e)
	}
}

func (f *feature) addScenario(e *element) {
	isRowOfOutline := f.outline != nil && strings.HasPrefix(e.ID, f.outline.ID+";")
	if isRowOfOutline {
		f.outline = nil
	}
	if e.Status == "untested" {
		f.fail(e.Name+" never ran", "")
	}
	f.scenarios = append(f.scenarios, e.toScenario(f.background))
	f.background = nil
}

// finish records what failed in the feature but in none of its scenarios.
func (f *feature) finish() {
	f.dropBackground()
	f.dropOutline()
	switch f.status {
	case "", "passed", "skipped":
		return
	case "failed", "error":
		if slices.ContainsFunc(f.scenarios, scenario.Fails) {
			return
		}
	}
	f.fail(fmt.Sprintf("the feature failed outside its scenarios (status: %.40q)", f.status), "")
}

// dropBackground lets go of a background that no scenario followed, as Ruby writes for one without steps.
func (f *feature) dropBackground() {
	if f.background == nil {
		return
	}
	if failures := f.background.toScenario(nil).Failures(); len(failures) > 0 {
		f.fail("a background failed outside any scenario", failures[0].Text())
	}
	f.background = nil
}

// dropOutline lets go of a template that no row followed. Old versions leave rows out, even ones that failed.
func (f *feature) dropOutline() {
	if f.outline != nil {
		f.fail("the report has no results for the outline "+f.outline.Name, "")
	}
	f.outline = nil
}

func (f *feature) fail(message, detail string) {
	f.errors = append(f.errors, result.Error{Message: message, Detail: detail})
}

// file returns the feature's path, without the scheme that the JVM puts before it.
func (f *feature) file() string {
	if f.uri == "" {
		file, _ := splitLocation(f.location)
		return file
	}
	u, err := url.Parse(f.uri)
	if err != nil {
		return f.uri
	}
	if u.Scheme != "file" && u.Scheme != "classpath" {
		return f.uri
	}

	relative, _ := url.PathUnescape(u.Opaque) // A relative path is opaque to url.Parse.
	file := path.Clean(cmp.Or(u.Path, relative, u.Opaque))
	hasWindowsDrive := len(file) >= len("/C:") && file[0] == '/' && file[2] == ':'
	if hasWindowsDrive {
		return file[1:]
	}
	return file
}

// splitLocation takes apart "features/cart.feature:12".
func splitLocation(location string) (file, line string) {
	i := strings.LastIndexByte(location, ':')
	if i < 0 {
		return location, ""
	}
	return location[:i], location[i+1:]
}

// tagNames joins a feature's tags and a scenario's, which not every producer
// does itself. A tag is an object with a name, or for behave just the name.
func tagNames(feature, scenario []any) (names []string) {
	for _, tag := range slices.Concat(feature[:min(len(feature), maxInheritedTags)], scenario) {
		if object, ok := tag.(map[string]any); ok {
			tag = object["name"]
		}
		if name, ok := tag.(string); ok {
			names = append(names, result.Tag(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// maxInheritedTags bounds the tags that are copied to each scenario, so that the cost stays linear.
const maxInheritedTags = 100
