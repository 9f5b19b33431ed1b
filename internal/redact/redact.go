// Package redact strips tokens and passwords from text. It does no I/O.
package redact

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A pattern is tried only on lines that have one of its clues, which makes most text cost a few searches.
// Its first group is what comes before the secret, and its second, if it has one, what comes after.
type pattern struct {
	clues  []string
	secret func() *regexp.Regexp
}

func newPattern(clues, expression string) pattern {
	return pattern{strings.Fields(clues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const (
	secretWords = "pass pwd secret token key credential"
	secretName  = `(?i:pass(?:word|wd|phrase)|[_;-]pwd|secret|token|(?:api|access|private|secret|account|signing|license|auth)[_-]?key|credentials?|(?-i:[A-Z]_(?:PASS|KEY)))`
)

var patterns = []pattern{
	newPattern("://", `(\w://[^\s/:@]*:)(?:[^\s/]+|[^\s\d/][^\s@]*|\d+[^\s\d/@][^\s@]*)(@)`),
	newPattern("://", `(\w://)[\w-]{20,}(@)`),
	newPattern("authorization", `(?i)(authorization\\?["']?\s*(?:=>|[:=,])\s*\[?\\?["']?(?:bearer|basic|token|digest|negotiate) +)[\w.~+/=:-]+`),
	newPattern("authorization", `(?i)(authorization\\?["']?\s*(?:=>|[:=,])\s*\[?\\?["']?)[\w.~+/=:-]{12,}`),
	newPattern("bearer", `(?i)(\bbearer +)[\w.~+/=-]{16,}`),
	newPattern("cookie", `(?i)(\bcookie\\?["']?\s*(?:=>|:)\s*\[?\\?["']?)[\w.-]+=[^"'\n]+`),
	newPattern(secretWords, `(`+secretName+`\\?["']?\s*(?:=>|:=|[:=])\s*b?\\?")(?:[^"\\\n]|\\[^"\n])+(\\?")`),
	newPattern(secretWords, `(`+secretName+`["']?\s*(?:=>|:=|[:=])\s*b?')[^'\n]+(')`),
	newPattern(secretWords, `(`+secretName+`=|--[\w-]*`+secretName+` +)[^\s"'&;=\\\[-][^\s"'&;]*`),
	// After a colon it may be prose, as in "unexpected token: identifier", so it must look made up.
	newPattern(secretWords, `(`+secretName+`(?::\s*| += +))(?:[^\s"',;:()\[\]]{5,}\d|[^\s"',;:()\[\]]*\d[^\s"',;:()\[\]]{5})[^\s"',;]*`),
	newPattern("password", `(?i)(password(?:: *| += +))[^\s"',;\[]{4,}(\s*$|[,;}])`),
	newPattern("x-", `(?i)(\bx-[\w-]*(?:key|token|secret): +)[^\s"',;\[]+`),
	newPattern(secretWords, `(<[\w:-]*`+secretName+`>)[^<\[]+(</)`),
	newPattern("curl", `(\bcurl\b.* (?:-u|--user) +["']?[^\s:]+:)[^\s"'\[]+`),
	newPattern("sig= signature=", `(?i)([?&](?:sig|[\w-]*signature)=)[^\s"'&\[]+`),
	newPattern("hooks.slack.com", `(hooks\.slack\.com/\w+/)[\w/]+`),
	newPattern("eyj", `()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	newPattern("akia asia aiza", `()\b(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35})`),
	newPattern("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glcbt- xox npm_ pypi- sk- k_live_ k_test_ sickbay_ bkua_ hf_",
		`()\b(?:(?:gh[pousr]|npm|hf|bkua|[sr]k_live|[sr]k_test|sickbay)_[A-Za-z0-9]{20,}|(?:github_pat_|glpat-|glcbt-|xox[a-z]-|pypi-AgE|sk-(?:ant|proj)-)[\w-]{20,}|sk-[A-Za-z0-9]{32,})`),
}

var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)`)
})

// Text strips what has the form of a secret.
func Text(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey().ReplaceAllLiteralString(text, Mark)
	}
	lower := strings.ToLower(text)
	for _, p := range patterns {
		if p.suspects(lower) {
			text = p.strip(text)
		}
	}
	return text
}

func (p pattern) suspects(lower string) bool {
	return slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(lower, clue) })
}

func (p pattern) strip(text string) string {
	var clean strings.Builder
	for line := range strings.Lines(text) {
		if p.suspects(strings.ToLower(line)) {
			line = p.secret().ReplaceAllString(line, "${1}"+Mark+"${2}")
		}
		clean.WriteString(line)
	}
	return clean.String()
}

// IsSecretName reports whether an environment variable's name says that it holds a secret.
func IsSecretName(name string) bool {
	name = strings.ToUpper(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	ends := func(word string) bool { return strings.HasSuffix(name, word) }
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "PRIVATE_KEY", "APIKEY", "WEBHOOK"}, has) ||
		slices.ContainsFunc([]string{"_KEY", "_PASS", "_PWD", "_PAT", "_AUTH", "_DSN", "_JWT"}, ends)
}

// shortestValue keeps values such as "true" from being stripped out of every message.
const shortestValue = 6

// With returns a function that does what Text does, and also strips the values of an environment's secret variables.
// Variables that are assigned on the command line count too.
func With(env []string, command ...string) func(string) string {
	known := knownValues(slices.Concat(env, command), func(string) bool { return true })
	return func(text string) string { return Text(known.Replace(text)) }
}

// InNames returns a function for the names of tests, which strips only known values that look made up.
func InNames(env []string, command ...string) func(string) string {
	looksMadeUp := func(value string) bool { return strings.ContainsAny(value, "0123456789") }
	return knownValues(slices.Concat(env, command), looksMadeUp).Replace
}

func knownValues(env []string, wanted func(string) bool) *strings.Replacer {
	var values, pairs []string
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); IsSecretName(name) {
			values = append(values, strings.Split(value, "\n")...) // a report may have indented its lines
		} else if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			values = append(values, password)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may start another
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortestValue && wanted(value) {
			pairs = append(pairs, value, Mark)
		}
	}
	return strings.NewReplacer(pairs...)
}
