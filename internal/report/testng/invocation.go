package testng

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// An invocation is a test-method element: one call of a test or of a configuration method.
type invocation struct {
	result.Test
	signature, arguments string // as written, with the hashes of objects
	status               string
	config, retried      bool
	duration             time.Duration
	dependencies         []string // the names and tags that it depends on

	exception string // its class
	failure   result.Failure
	earlier   []result.Attempt // the retried invocations that led to this one
}

// statusTolerated is the status of a failure that the test's successPercentage allows.
const statusTolerated = "SUCCESS_PERCENTAGE_FAILURE"

func (d *reader) readInvocation(class string) *invocation {
	x := d.xml
	v := &invocation{
		Test:         result.Test{Scope: class, Path: []string{x.SharedAttr("name")}},
		signature:    x.SharedAttr("signature"),
		status:       x.SharedAttr("status"),
		config:       x.Attr("is-config") == "true",
		duration:     scan.Milliseconds(x.Attr("duration-ms")),
		dependencies: dependencyKeys(x.Attr("depends-on-methods"), x.Attr("depends-on-groups")),
	}

	v.retried = v.status == "SKIP" && x.Attr("retried") == "true"
	for child := range x.Children() {
		switch child {
		case "params":
			v.arguments = d.readArguments()
		case "exception":
			v.exception = x.Attr("class")
			v.failure = d.readFailure(v.exception)
		}
	}
	v.Params = withoutHashes(factoryArguments(v.signature) + v.arguments)
	return v
}

// readArguments reads the params element as "(a, b)".
func (d *reader) readArguments() string {
	var list scan.Text
	count := 0
	for range d.children("param") {
		for range d.children("value") {
			if count == 0 {
				list.Add("(")
			} else {
				list.Add(", ")
			}
			if d.xml.Attr("is-null") == "true" {
				list.Add("null")
			}
			list.Add(d.xml.Text())
			count++
		}
	}

	if count > 0 {
		list.Add(")")
	}
	return list.String()
}

// factoryArguments returns the "[a, b]" of "m()[pri:0, instance:T@1f, instance params:[a, b]]".
func factoryArguments(signature string) string {
	_, list, _ := strings.Cut(signature, ", instance params:")
	list = strings.TrimSuffix(list, "]")
	if list == "[]" {
		return ""
	}
	return list
}

var objectHash = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\$\$Lambda)[\w$/.]*@[0-9a-f]+|([A-Z][\w$]*;?)@[0-9a-f]{5,8}\b`)
})

// withoutHashes reduces each object that has no toString, and so prints differently in every run, to its type.
func withoutHashes(s string) string {
	if !strings.Contains(s, "@") {
		return s
	}
	return objectHash().ReplaceAllString(s, "$1$2")
}

func (d *reader) readFailure(exception string) (f result.Failure) {
	for child := range d.xml.Children() {
		switch child {
		case "message":
			f.Message = d.xml.Text()
		case "full-stacktrace", "short-stacktrace":
			f.Detail = cmp.Or(f.Detail, d.xml.Text())
		}
	}
	f.Message = scan.Clip(strings.TrimSuffix(exception+": "+f.Message, ": "))
	return f
}

// callKey tells apart invocations of other instances, or with other arguments, within one run.
func (v *invocation) callKey() string { return v.Title() + v.signature + v.arguments }

func (v *invocation) outcome() result.Outcome {
	switch {
	case v.status == "PASS":
		return result.Passed
	case v.status == "SKIP" && !v.retried:
		return result.Skipped
	}
	return result.Failed
}

// attempt returns the invocation as an attempt. It leaves out the exception of a pass or a skip,
// which the test expected or asked for.
func (v *invocation) attempt() result.Attempt {
	a := result.Attempt{Outcome: v.outcome(), Duration: v.duration}
	if a.Outcome == result.Failed {
		a.Failures = []result.Failure{v.failure.Or(result.Failure{Message: "status: " + v.status})}
	}
	return a
}

func (v *invocation) result() *result.Result {
	r := &result.Result{Test: v.Test, Attempts: append(v.earlier, v.attempt())}
	r.Outcome = result.Retried(r.Attempts)
	if v.status == statusTolerated {
		r.Outcome = result.Flaky
	}
	return r
}
