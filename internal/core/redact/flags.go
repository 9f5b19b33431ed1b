package redact

import (
	"slices"
	"strings"
)

var (
	// evidentFlag matches a word that is surely a flag: a long option, one with a value of its own, or one of the JVM's.
	evidentFlag = compiled(`^(?:--$|--[a-z][a-zA-Z-]*(?:=|$)|--[a-z0-9]+-[a-z]|-[a-z][a-z.-]*=|-[DP][\w.-]+=|-D[a-z]|-Xm[sx])`)
	// userFlag matches a flag that takes user:password. Its group is the value, if that is in the same word.
	userFlag = compiled(`^(?:-u|--(?:proxy-)?user(?:=|$))(.*)$`)
	// notPassword matches what follows the colon in an address, a path on Windows or a pair of IDs.
	notPassword = compiled(`^(?://|\\|\d{1,5}(?:/|$))`)
	// assignment matches NAME=value, --name=value and -Dname=value. Its groups are the name and the value.
	assignment = compiled(`(?s)^(?:-[DP]|-{0,2})([\w.-]+)=(.*)$`)
	// scriptFlag matches the flag by which a shell takes a script, such as -c or -ec.
	scriptFlag = compiled(`^-[a-z]*c$`)
)

// commonGroups are the groups that a container's --user commonly has after its colon.
var commonGroups = strings.Fields("root users staff wheel docker nobody nogroup nonroot daemon www-data")

// switchWords mark the flags that take no value, such as --no-auth and --pass-with-no-tests.
var switchWords = strings.Fields("NO USE WITH WITHOUT SKIP ASK SHOW ENABLE DISABLE REQUIRE")

// cutAssignment splits a word such as NAME=value or --name=value, given the word before it.
// A shell's script is no assignment, even if it starts with one.
func cutAssignment(previous, word string) (name, value string, ok bool) {
	if !strings.Contains(word, "=") || scriptFlag().MatchString(previous) {
		return "", "", false
	}
	match := assignment().FindStringSubmatch(word)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// takesSecret reports whether a word is a flag whose value, in the next word, may be a secret.
func takesSecret(word string) bool {
	isFlagWithoutValue := strings.HasPrefix(word, "-") && !strings.Contains(word, "=")
	if !isFlagWithoutValue || secrecyOf(word) == ordinary {
		return false
	}
	for _, part := range wordsOf(word) {
		if slices.Contains(switchWords, part) {
			return false
		}
	}
	return true
}

// isValueOfSecretFlag reports whether a word follows a flag that takes a secret, and is its value and not the next flag.
func isValueOfSecretFlag(previous, word string) bool {
	if !takesSecret(previous) {
		return false
	}
	if !strings.HasPrefix(word, "-") {
		return true
	}

	// A secret may start with a dash too.
	mayBeSecret := len(word) >= shortestValue && (isPasswordName(previous) || looksMadeUp(word))
	return mayBeSecret && !evidentFlag().MatchString(word)
}

// passwordOf returns the second half of user:password, or "" if the value has another form.
func passwordOf(value string) string {
	user, password, _ := strings.Cut(value, ":")
	if strings.ContainsAny(user, " \n\"'{/=") || notPassword().MatchString(password) {
		return ""
	}
	return password
}

// passwordOfUser returns the password that a word gives to a flag such as -u, or "" if it gives none.
func passwordOfUser(previous, word string) string {
	if !strings.Contains(word, ":") {
		return ""
	}
	pair := valueOfUserFlag(previous, word)
	password := passwordOf(pair)

	isOwnGroup := pair == password+":"+password && !looksMadeUp(password) // An example is --user node:node.
	isNameOfTest := strings.HasPrefix(password, ":")                      // An example is -u a.py::test_a.
	if isOwnGroup || isNameOfTest || slices.Contains(commonGroups, password) {
		return ""
	}
	return password
}

// valueOfUserFlag returns the value that a word gives to a flag such as -u, which it starts with or follows.
// It returns "" for any other word.
func valueOfUserFlag(previous, word string) string {
	if match := userFlag().FindStringSubmatch(word); match != nil {
		return match[1]
	}

	match := userFlag().FindStringSubmatch(previous)
	followsBareFlag := match != nil && match[1] == ""
	if followsBareFlag {
		return word
	}
	return ""
}
