package xunit

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// Identify returns the test that a runner displays under a name. Either name
// may start with the class. A display name that is more than the method and its
// arguments goes in brackets, since it may be all that tells two rows apart.
func Identify(class, method, display string) result.Test {
	display = strings.TrimPrefix(display, class+".")
	method = cmp.Or(strings.TrimPrefix(method, class+"."), display)
	title, _ := result.SplitParams(method)

	params, startsWithMethod := strings.CutPrefix(cmp.Or(display, method), title)
	restIsArguments := params == "" || strings.IndexAny(strings.TrimPrefix(params, " "), "(<[") == 0
	if !startsWithMethod || !restIsArguments {
		params = "[" + display + "]"
	}
	return result.Test{Scope: class, Path: []string{title}, Params: params}
}

// Tag returns a trait as a tag. A category needs no name, as in other frameworks.
func Tag(name, value string) string {
	switch {
	case value == "":
		return result.Tag(name)
	case strings.EqualFold(name, "Category"):
		return result.Tag(value)
	}
	return result.Tag(name + "=" + value)
}

var (
	fixtureMessage = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?:Class|Collection|Assembly) fixture type |did not have matching fixture data|\[Test (?:\w+ )?Cleanup Failure`)
	})
	fixtureFrame = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:Fixture|Factory)[^ .(]*\.(?:\.ctor\(|<?InitializeAsync)`)
	})
)

// FixtureFailed reports whether a failure that is booked to a test of a class
// is that of a fixture, which the test shares with others.
func FixtureFailed(class string, f result.Failure) bool {
	if fixtureMessage().MatchString(f.Message) {
		return true
	}
	// Version 2 can pass on a fixture's exception as it is. Then the only sign
	// is a stack that sets up a fixture and never enters the test's class.
	entersClass := strings.Contains(f.Detail, strings.ReplaceAll(class, "+", ".")+".")
	return fixtureFrame().MatchString(f.Detail) && !entersClass
}
