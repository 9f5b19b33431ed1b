package maven

import (
	"cmp"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// Reproduce implements runner.Reproducer.
func (Runner) Reproduce(trial runner.Trial) []string {
	_, seedsRandom := trial.Seeds[triage.RandomSeed]
	iterationSeed, shuffles := trial.Seeds[triage.IterationSeed]
	if !shuffles && (seedsRandom || trial.Rounds > 1) {
		return nil // Surefire can do neither.
	}
	s := newSession(trialTask(trial))
	orderFlags, canOrder := s.reproducingOrderFlags()
	if !canOrder {
		return nil
	}

	goal := "test"
	isNotSurefires := func(test *result.Result) bool { return !surefire.runsByDefault(test.Scope) }
	if s.args.reachesFailsafe() && slices.ContainsFunc(trial.Only, isNotSurefires) {
		goal = "verify"
	}
	var seedFlags []string
	if shuffles {
		goal = nonDexGoal
		seedFlags = nonDexFlags(iterationSeed)
	}
	s.args.goals = []string{goal}

	flags := slices.Concat(s.nameFlags(), orderFlags, seedFlags)
	options := s.args.withoutPropertiesOf(flags).without("-B", "--batch-mode", "-T", "-l").optionWords()
	return slices.Concat(s.program, options, s.args.goals, flags)
}

// reproducingOrderFlags returns the flags by which Maven gives a trial's tests their order, and reports whether any do.
func (s *session) reproducingOrderFlags() ([]string, bool) {
	tests, isListed := s.keptLayout()
	parts, areDirect := s.partsOf(tests)
	if !isListed || !areDirect || len(parts) == 0 {
		return s.orderFlags(), true
	}

	// The order matters only among the tests that share a JVM with the last.
	part := parts[len(parts)-1]
	classFlags, canOrderClasses := s.classOrderFlags(part)
	methodFlags, canOrderMethods := methodOrderFlags(part)
	return slices.Concat(classFlags, methodFlags), canOrderClasses && canOrderMethods
}

func (s *session) classOrderFlags(part modulePart) ([]string, bool) {
	var classes []string
	for _, test := range part.only {
		classes = append(classes, outermost(test.Scope))
	}
	classes = slices.Compact(classes)
	if len(classes) <= 1 {
		return nil, true
	}

	takesOrder := isAtLeast(part.module.Version, "2.15")
	if takesOrder && slices.IsSorted(classes) {
		return s.runOrderFlags("alphabetical", ""), true
	}
	if takesOrder && slices.IsSortedFunc(classes, func(a, b string) int { return cmp.Compare(b, a) }) {
		return s.runOrderFlags("reversealphabetical", ""), true
	}
	var usual []string
	for _, class := range part.module.Classes {
		usual = append(usual, class.Name)
	}
	return nil, keepsOrder(usual, classes)
}

// methodOrderFlags returns the flags that order the methods within each class. Only JUnit 5 takes any, and those are a seed.
func methodOrderFlags(part modulePart) ([]string, bool) {
	wanted := map[string][]string{}
	for _, test := range part.only {
		if !slices.Contains(wanted[test.Scope], test.Title()) {
			wanted[test.Scope] = append(wanted[test.Scope], test.Title())
		}
	}
	fits := func(reorder func(methods []string) []string) bool {
		for _, class := range part.module.Classes {
			order := class.Methods
			if class.IsJupiter {
				order = reorder(order)
			}
			if len(wanted[class.Name]) > 1 && !class.HasOwnOrder && !keepsOrder(order, wanted[class.Name]) {
				return false
			}
		}
		return true
	}

	if fits(slices.Clone) {
		return nil, true
	}
	const mostSeeds = 200
	for seed := range uint64(mostSeeds) {
		if fits(func(methods []string) []string { return javaShuffle(methods, seed) }) {
			return methodShuffleFlags(strconv.FormatUint(seed, 10)), true
		}
	}
	return nil, false
}

// keepsOrder reports whether a list has some items, in their order.
func keepsOrder(all, some []string) bool {
	kept := slices.DeleteFunc(slices.Clone(all), func(item string) bool { return !slices.Contains(some, item) })
	return slices.Equal(slices.Compact(kept), some)
}
