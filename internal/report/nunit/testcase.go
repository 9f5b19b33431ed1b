package nunit

import (
	"cmp"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// testCase reads the element just entered.
func (d *reader) testCase(suite *node) {
	x := d.xml
	c := d.enter(suite)
	test := c.identify(x.SharedAttr("classname"), x.Attr("methodname"))
	attempt := result.Attempt{Outcome: c.outcome(), Duration: scan.Seconds(x.Attr("duration"))}
	for child := range x.Children() {
		d.detail(c, child)
	}
	if attempt.Outcome == result.Failed {
		d.failed++
		attempt.Failures = []result.Failure{c.failure.Or(result.Failure{Message: cmp.Or(c.label, "result: "+c.status)})}
	}
	if meaning := c.caseTrouble(); meaning != "" {
		d.Fail(test.Scope, test.Name()+" "+meaning, c.failure.Text())
	}
	// Rows whose arguments print alike share a name. Of retries, only the last is written.
	d.Add(&result.Result{Test: test, Tags: c.tags, Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}})
}

// identify takes the class from the full name where it can, since only that
// always has the namespace and the arguments of the fixture.
func (n *node) identify(class, method string) result.Test {
	name := cmp.Or(n.name, method, n.fullName)
	if fixture, ok := strings.CutSuffix(n.fullName, "."+name); ok {
		class = fixture
	}
	title, params := result.SplitParams(name)
	if rest, ok := strings.CutPrefix(name, method+"<"); ok {
		title, params = method, "<"+rest
	} else if method != "" && method != name && method != title {
		title, params = method, "["+name+"]" // a row that was given a name
	}
	return result.Test{Scope: class, Path: []string{title}, Params: params}
}
