package gotest

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest/gosource"
)

// roundsForChance is the -count that stands in for a seed, which no flag of go test can set.
// It shows a failure of one in eight, the rarest that the order of a small map gives, all but surely.
const roundsForChance = 100

// Reproduce returns the "go test" command that runs a trial's tests in order. It returns nil if they are in several
// packages, if one of them is a spec of Ginkgo's, which -run cannot pick, or if no -shuffle is found to give their order.
func (requests) Reproduce(t runner.Trial) []string {
	goTool, args, _ := goTestOf(t.Spec)
	var names []string
	for _, test := range t.Only {
		if isSpec(test.Test) || test.Scope != t.Only[0].Scope {
			return nil
		}
		names = append(names, test.Name())
	}
	shuffle, found := shuffleFor(t)
	if !found {
		return nil
	}

	rounds := t.Rounds
	if len(t.Seeds) > 0 {
		rounds = max(rounds, roundsForChance)
	}
	overrides := []string{countFlag(rounds), "-run=" + runPattern(args.value("run"), names)}
	if shuffle != "" {
		overrides = append(overrides, "-shuffle="+shuffle)
	}
	if t.Race && !args.isOn("race") {
		overrides = append(overrides, "-race")
	}
	packages := packageArguments([]string{t.Only[0].Scope}, args.packages)
	args = args.without("run", "count", "shuffle", "json").without(fileFlags...)

	return slices.Concat(t.Command[:t.Launcher], []string{goTool, "test"}, args.with(packages, overrides...))
}

// shuffleFor returns a value of -shuffle that runs a trial's tests in order, or "" if they need none.
// It reports whether it found one.
func shuffleFor(t runner.Trial) (string, bool) {
	wanted := groupsInOrder(t.Only, t.Subject, functionOf)
	if len(wanted) == 1 {
		return "", true
	}

	ctx := context.Background() // It takes no more than the listing that the trials have made already.
	s, err := newSession(ctx, task{RunRequest: runner.RunRequest{Spec: t.Spec}})
	if err != nil {
		return "", false
	}
	if _, err := s.sources(ctx); err != nil {
		return "", false
	}
	src := s.source(t.Only[0].Scope)
	shuffle, found := findShuffle(gosource.Parse(src.Dir, src.testFiles(), nil).Tests(""), wanted, parseSeed(t.Seed).shuffle)
	if found && shuffle == "" && s.args.without("shuffle").has("shuffle") {
		shuffle = noShuffle // GOFLAGS would shuffle them.
	}
	return shuffle, found
}

func functionOf(test *result.Result) string { return test.Path[0] }

// mostShuffles is how many seeds are tried. That is nearly always enough for mostOrderedTests.
const (
	mostShuffles     = 30_000
	mostOrderedTests = 7
)

// findShuffle returns a value of -shuffle by which some of a package's tests run in order, given all in their usual order.
// It tries no shuffle first, which is "", and then a seed that is known to be likely.
func findShuffle(all, wanted []string, likely string) (string, bool) {
	givesOrder := func(seed string) bool {
		next := 0
		for _, name := range gosource.Shuffled(all, seed) {
			if next < len(wanted) && name == wanted[next] {
				next++
			}
		}
		return next == len(wanted)
	}

	for _, seed := range []string{"", likely} {
		if givesOrder(seed) {
			return seed, true
		}
	}
	// No seed moves a fuzz target or an example, and the search would take long to fail for many tests.
	isFixed := func(name string) bool { return !strings.HasPrefix(name, "Test") }
	if slices.ContainsFunc(wanted[:len(wanted)-1], isFixed) || len(wanted) > mostOrderedTests {
		return "", false
	}
	for number := 1; number <= mostShuffles; number++ {
		if seed := strconv.Itoa(number); givesOrder(seed) {
			return seed, true
		}
	}
	return "", false
}
