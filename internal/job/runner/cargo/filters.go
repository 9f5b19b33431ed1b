package cargo

import (
	"slices"
	"strings"
)

// valuedOptions are libtest's options that take a value.
var valuedOptions = []string{"--color", "--format", "--logfile", "--shuffle-seed", "--skip", "--test-threads", "-Z"}

// withoutFilters returns libtest's arguments without any that pick tests by name, and reports whether there were some.
func withoutFilters(harness words) (rest words, hadSome bool) {
	skips, harness := harness.without("--exact").cut("--skip")
	hadSome = len(skips) > 0
	for i, word := range harness {
		isValue := i > 0 && slices.Contains(valuedOptions, harness[i-1])
		if isValue || strings.HasPrefix(word, "-") {
			rest = append(rest, word)
		} else {
			hadSome = true
		}
	}
	return rest, hadSome
}

// exactly returns the arguments that run just the wanted tests, of all that the user's own arguments pick.
//
// A filter matches any part of a name unless --exact is given, and that flag would make the user's filters exact too.
// So theirs give way to whole names.
func exactly(harness words, wanted, unwanted []*test) words {
	arguments, hadFilters := withoutFilters(harness)
	arguments = arguments.with("--exact")
	if hadFilters || len(wanted) < len(unwanted) {
		return arguments.with(namesOf(wanted)...)
	}
	for _, one := range unwanted {
		arguments = append(arguments, "--skip", one.name)
	}
	return arguments
}

// skippingDoctests returns the arguments that leave out as many of the unwanted doctests as can be, and those that will not run.
//
// rustdoc splits the harness's arguments at every space, so no whole name can be given. A doctest is skipped by
// one word of its name, such as its item or its line's number, that is in the name of no wanted one.
func skippingDoctests(harness words, wanted, unwanted []*test) (arguments words, leftOut []*test) {
	if harness.has("--exact") {
		return harness, nil
	}
	wantedNames := strings.Join(namesOf(wanted), "\n")
	isItsOwn := func(word string) bool { return !strings.Contains(wantedNames, word) }

	var skips []string
	for _, one := range unwanted {
		candidates := strings.Fields(one.name)
		at := slices.IndexFunc(candidates, isItsOwn)
		if at < 0 {
			continue
		}
		leftOut = append(leftOut, one)
		if skip := "--skip=" + candidates[at]; !slices.Contains(skips, skip) {
			skips = append(skips, skip)
		}
	}
	return harness.with(skips...), leftOut
}
