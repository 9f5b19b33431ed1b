package nunit

import (
	"cmp"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// readCase reads the test-case element just entered.
func (d *reader) readCase(suite *node) {
	x := d.xml
	c := d.readAttributes(suite)
	test := c.identify(x.SharedAttr("classname"), x.Attr("methodname"))
	duration := scan.Seconds(x.Attr("duration"))
	for child := range x.Children() {
		d.readDetail(c, child)
	}
	d.addCase(c, test, duration)
}

// addCase adds the result of a case, and any error outside tests that it reports.
func (d *reader) addCase(c *node, test result.Test, duration time.Duration) {
	attempt := result.Attempt{Outcome: c.outcome(), Duration: duration}
	if attempt.Outcome == result.Failed {
		d.failed++
		fallback := result.Failure{Message: cmp.Or(c.label, "result: "+c.status)}
		attempt.Failures = []result.Failure{c.failure.Or(fallback)}
	}
	if meaning := c.errorOutsideTest(); meaning != "" {
		d.Fail(test.Scope, test.Name()+" "+meaning, c.failure.Text())
	}
	// Rows whose arguments print alike share a name. Of retries, only the last is written.
	d.Add(&result.Result{Test: test, Tags: c.tags, Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}})
}

// identify returns the test that a case is of. It takes the class from the full name where it
// can, since only that always has the namespace and the arguments of the fixture.
func (n *node) identify(class, method string) result.Test {
	name := cmp.Or(n.name, method, n.fullName)
	if fixture, ok := strings.CutSuffix(n.fullName, "."+name); ok {
		class = fixture
	}
	title, params := splitName(name, method)
	return result.Test{Scope: class, Path: []string{title}, Params: params}
}

// splitName splits the name of a case into the method and what tells its rows apart.
func splitName(name, method string) (title, params string) {
	if typeArguments, isGeneric := strings.CutPrefix(name, method+"<"); isGeneric {
		return method, "<" + typeArguments
	}

	title, params = result.SplitParams(name)
	isNamedRow := method != "" && method != name && method != title
	if isNamedRow {
		return method, "[" + name + "]"
	}
	return title, params
}
