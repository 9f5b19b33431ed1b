// Package redact strips tokens and passwords from text. It does no I/O.
//
// A secret is found by its form, such as a password in a URL, or by its value, which an environment or a command line
// gives away. Only the job knows values, and the server strips forms again. Failures are grouped by their redacted
// text, so the two must agree: nothing in this package changes a text that With has returned.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Text strips what has the form of a secret.
func Text(text string) string {
	return strip(text, findForms)
}

// With returns a function that does what Text does, and also strips the secrets of an environment and of a command line.
// It finds them as they are, escaped, encoded, coloured or cut short. Several goroutines may call it at once.
func With(env []string, command ...string) func(string) string {
	known := sync.OnceValue(func() *index { return newIndex(secretsOf(env, command)) })

	// Values and forms are looked for in the same text.
	// If either were stripped first, that could take away a part of what the other would have recognized.
	find := func(text string) []span { return append(known().find(text), findForms(text)...) }
	return func(text string) string { return strip(text, find) }
}

// InNames returns a function that strips the names of tests. It strips only the known values and the passwords in URLs
// that look made up, so that the password "postgres" leaves test_postgres alone.
func InNames(env []string, command ...string) func(string) string {
	known := sync.OnceValue(func() *index {
		return newIndex(slices.DeleteFunc(secretsOf(env, command), mayBeOrdinaryWord))
	})

	find := func(name string) []span { return append(known().find(name), madeUpPasswordsInURLs(name)...) }
	return func(name string) string { return strip(name, find) }
}

// mayBeOrdinaryWord reports whether a secret is so short or so plain that a test's name could have it by chance.
func mayBeOrdinaryWord(secret string) bool {
	return len(secret) < shortestValue || !looksMadeUp(secret)
}

// madeUpPasswordsInURLs returns the places of the passwords in a name's URLs.
// It leaves out a password such as "pass", which the test of a URL's parser may well have in its name.
func madeUpPasswordsInURLs(name string) []span {
	if !strings.Contains(name, "://") {
		return nil
	}
	return slices.DeleteFunc(passwordInURL.find(name), func(s span) bool {
		password := s.in(name)
		return mayBeOrdinaryWord(password) || strings.Contains(password, Mark)
	})
}

// mostPasses keeps the cost linear for a text that is built so that each mark uncovers one more secret.
const mostPasses = 8

// strip marks what find finds, until that changes nothing. A mark can make what is around it look like a secret, and
// that must not be left for a later call to find. A text with no secret takes one pass, and a text that is still
// changing after the last pass is dropped whole.
func strip(text string, find func(string) []span) string {
	for range mostPasses {
		marked := replaceWithMarks(text, find(text))
		if marked == text {
			return text
		}
		text = marked
	}
	return Mark
}
