package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// orderFlags ask for a trial's order. Surefire orders classes, and JUnit their methods.
//
// A seed keeps the order of a class's methods when some are left out, but not that of classes.
// So where there are several, they get an order in which the last still runs last.
func (s *session) orderFlags() (flags []string) {
	const junit, api = "-Djunit.jupiter.", "org.junit.jupiter.api."
	seed, order, classes := s.spec.Trial.Seed, "alphabetical", s.lastModule()
	switch {
	case seed == "" && s.setting("surefire.runOrder") == "random":
		order = "filesystem"
	case seed == "":
		return nil
	case len(classes) < 2:
		order = "random"
	case slices.Min(classes) == classes[len(classes)-1]:
		order = "reversealphabetical"
	case slices.Max(classes) != classes[len(classes)-1]:
		seed = seedForLast(slices.Index(slices.Sorted(slices.Values(classes)), classes[len(classes)-1]), len(classes))
		flags = append(flags, junit+"testclass.order.default="+api+"ClassOrderer$Random")
	}
	if seed != "" {
		flags = append(flags, junit+"testmethod.order.default="+api+"MethodOrderer$Random", junit+"execution.order.random.seed="+seed)
	}
	for i, p := range plugins {
		if i == 0 || s.args.integrates() {
			flags = append(flags, "-D"+p.name+".runOrder="+order)
			if order == "random" {
				flags = append(flags, "-D"+p.name+".runOrder.random.seed="+seed)
			}
		}
	}
	return flags
}

// lastModule returns the top-level classes of a trial's tests that share a module with the last.
func (s *session) lastModule() (classes []string) {
	all := scopes(s.spec.Only)
	for _, class := range all {
		if s.moduleOf(class) == s.moduleOf(all[len(all)-1]) && !slices.Contains(classes, outermost(class)) {
			classes = append(classes, outermost(class))
		}
	}
	return classes
}

// seedForLast returns a seed by which Java's Collections.shuffle moves one of n items to the end. That is its first draw.
func seedForLast(index, n int) string {
	const multiplier, mask = 0x5DEECE66D, 1<<48 - 1
	for seed := uint64(0); ; seed++ {
		bits := (((seed^multiplier)*multiplier + 11) & mask) >> 17
		draw := bits % uint64(n)
		if n&(n-1) == 0 {
			draw = (bits * uint64(n)) >> 31
		}
		if draw == uint64(index) {
			return strconv.FormatUint(seed, 10)
		}
	}
}

// order returns each module's tests as they ran: classes as Maven announced them, and methods as reports have them.
func (s *session) order(results []*result.Result, started map[string]int) map[string][]*result.Result {
	place := func(r *result.Result) int { return cmp.Or(started[r.Scope], started[outermost(r.Scope)]) }
	order := map[string][]*result.Result{}
	for _, r := range slices.SortedStableFunc(slices.Values(results), func(a, b *result.Result) int { return place(a) - place(b) }) {
		if r.Outcome != result.Skipped {
			module := s.spec.Repo.Locate(s.moduleOf(r.Scope))
			order[module] = append(order[module], r)
		}
	}
	return order
}

// moduleOf returns the first module that has compiled a test class, if any has.
func (s *session) moduleOf(class string) string {
	for _, module := range s.modules {
		if _, err := os.Stat(filepath.Join(testClasses(module), classFile(class))); err == nil {
			return module
		}
	}
	return ""
}

// scopes returns the classes of some tests, each in the place of its first.
func scopes(tests []*result.Result) (classes []string) {
	for _, r := range tests {
		if !slices.Contains(classes, r.Scope) {
			classes = append(classes, r.Scope)
		}
	}
	return classes
}

func outermost(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	return outer
}
