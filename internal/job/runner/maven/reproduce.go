package maven

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// reproducingSeeds is how many seeds a command has NonDex's plugin try. That seeds a whole JVM, where a direct trial seeds
// each test, so one number need not give the same orders. But most such tests fail under half of all seeds.
const reproducingSeeds = 6

// Reproduce implements runner.Reproducer.
func (Runner) Reproduce(trial runner.Trial) []string {
	_, seedsRandom := trial.Seeds[triage.RandomSeed]
	iterationSeed, shuffles := trial.Seeds[triage.IterationSeed]
	if !shuffles && (seedsRandom || trial.Rounds > 1) {
		return nil // Surefire can do neither.
	}
	s := newSession(trialTask(trial))
	orderFlags := s.orderFlags()
	if part, isDirect := s.lastDirectPart(); isDirect {
		classFlags, canOrderClasses := s.classOrderFlags(part)
		methodFlags, canOrderMethods := methodOrderFlags(part)
		if !canOrderClasses || !canOrderMethods {
			return nil
		}
		orderFlags = slices.Concat(classFlags, methodFlags)
	}

	goal := "test"
	isNotSurefires := func(test *result.Result) bool { return !surefire.runsByDefault(test.Scope) }
	if s.args.reachesFailsafe() && slices.ContainsFunc(trial.Only, isNotSurefires) {
		goal = "verify"
	}
	var seedFlags []string
	if shuffles {
		goal = nonDexGoal
		seedFlags = slices.Concat(s.moduleFlags(), nonDexFlags(iterationSeed, reproducingSeeds, 0))
	}
	s.args.goals = []string{goal}

	flags := slices.Concat(s.nameFlagsBy(s.reproducingPattern), orderFlags, seedFlags)
	options := s.args.withoutPropertiesOf(flags).without("-B", "--batch-mode", "-T", "-l").optionWords()
	return slices.Concat(s.program, options, s.args.goals, flags)
}

// reproducingPattern names some methods of a class, as far as the module's Surefire can. Before 2.7.3 it takes only classes.
func (s *session) reproducingPattern(class string, methods []string) string {
	if part, isDirect := s.lastDirectPart(); isDirect && !isAtLeast(part.module.Version, "2.7.3") {
		return class
	}
	return s.methodsPattern(class, methods)
}

// moduleFlags returns the flags that keep a build to the module of a trial's tests, and to those that it needs.
func (s *session) moduleFlags() []string {
	part, isDirect := s.lastDirectPart()
	if !isDirect || s.args.has("-pl", "-rf") {
		return nil
	}
	folder, err := filepath.Rel(s.modules[0], s.folderOf(part.module))
	if err != nil || folder == "." {
		return nil
	}
	return []string{"-pl", filepath.ToSlash(folder), "-am"}
}

// lastDirectPart returns the last module's part of a trial, and reports whether the trial is a direct one. Only the
// order of that part matters, since no other shares a JVM with the last test.
func (s *session) lastDirectPart() (modulePart, bool) {
	tests, isListed := s.keptLayout()
	parts, areDirect := s.partsOf(tests)
	if !isListed || !areDirect || len(parts) == 0 {
		return modulePart{}, false
	}
	return parts[len(parts)-1], true
}

// classOrderFlags returns the flags that give some tests' classes their order, and reports whether any do.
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

// methodOrderFlags does the same for the methods within each class. Only JUnit 5 takes any flags, which give it a seed.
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
	// Java's first draw is much the same for seeds that are near each other, so these are far apart.
	const mostSeeds, step = 200, 4099
	for seed := uint64(0); seed < mostSeeds*step; seed += step {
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
