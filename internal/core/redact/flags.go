package redact

import (
	"slices"
	"strings"
)

var (
	// evidentFlag is a long option, one with a value of its own, or one of the JVM's.
	evidentFlag = compiled(`^(?:--$|--[a-z][a-zA-Z-]*(?:=|$)|--[a-z0-9]+-[a-z]|-[a-z][a-z.-]*=|-[DP][\w.-]+=|-D[a-z]|-Xm[sx])`)
	// userFlag matches a flag that takes user:password, with the value if that is in the same word.
	userFlag = compiled(`^(?:-u|--(?:proxy-)?user(?:=|$))(.*)$`)
	// notPassword is what follows the colon in an address, a path on Windows or a pair of IDs.
	notPassword = compiled(`^(?://|\\|\d{1,5}(?:/|$))`)
)

// groups are what a container's --user commonly has after its colon.
var groups = strings.Fields("root users staff wheel docker nobody nogroup nonroot daemon www-data")

// isValueOf reports whether the word after a secret's flag is its value, and not the next flag.
func isValueOf(flag, word string) bool {
	if !strings.HasPrefix(word, "-") {
		return true
	}
	mayBeSecret := len(word) >= shortestValue && (isPasswordName(flag) || looksMadeUp(word))
	return mayBeSecret && !evidentFlag().MatchString(word)
}

// passwordOf returns the second half of user:password, or nothing if the value has another form.
func passwordOf(value string) string {
	user, password, _ := strings.Cut(value, ":")
	if strings.ContainsAny(user, " \n\"'{/=") || notPassword().MatchString(password) {
		return ""
	}
	return password
}

// passwordOfUser returns the password that a word gives to a flag such as -u, which it follows or starts with.
func passwordOfUser(previous, word string) string {
	if !strings.Contains(word, ":") {
		return ""
	}
	pair := word
	if match := userFlag().FindStringSubmatch(word); match != nil {
		pair = match[1]
	} else if match := userFlag().FindStringSubmatch(previous); match == nil || match[1] != "" {
		return ""
	}
	password := passwordOf(pair)
	isOwnGroup := pair == password+":"+password && !looksMadeUp(password)
	isNameOfTest := strings.HasPrefix(password, ":") // as in -u tests/a.py::test_a
	if isOwnGroup || isNameOfTest || slices.Contains(groups, password) {
		return ""
	}
	return password
}
