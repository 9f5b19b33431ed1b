package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/jvm"
)

// orderFlags returns the flags that ask for a trial's order. Surefire orders classes, and JUnit their methods.
//
// A seed keeps the order of a class's methods when some are left out, but not that of classes.
// So where there are several, they get an order in which the last still runs last.
func (s *session) orderFlags() []string {
	seed := s.task.Trial.Seed
	if seed == "" {
		if s.setting("surefire.runOrder") == "random" {
			return s.runOrderFlags("filesystem", "")
		}
		return nil
	}

	classes := s.classesOfLastModule()
	if len(classes) <= 1 {
		return slices.Concat(methodShuffleFlags(seed), s.runOrderFlags("random", seed))
	}

	last := classes[len(classes)-1]
	rank := slices.Index(slices.Sorted(slices.Values(classes)), last)
	switch rank {
	case 0:
		return slices.Concat(methodShuffleFlags(seed), s.runOrderFlags("reversealphabetical", ""))
	case len(classes) - 1:
		return slices.Concat(methodShuffleFlags(seed), s.runOrderFlags("alphabetical", ""))
	default:
		// No order of Surefire's ends with this class, so JUnit shuffles the classes. Its one seed moves the methods too.
		classShuffle := []string{"-D" + classOrderKey + "=" + jupiter + "ClassOrderer$Random"}
		seed = seedThatMovesToEnd(rank, len(classes))
		return slices.Concat(classShuffle, methodShuffleFlags(seed), s.runOrderFlags("alphabetical", ""))
	}
}

// methodShuffleFlags returns the flags that make JUnit shuffle the methods of each class.
func methodShuffleFlags(seed string) []string {
	return []string{
		"-D" + methodOrderKey + "=" + jupiter + "MethodOrderer$Random",
		"-D" + jvm.JupiterSeedKey + "=" + seed,
	}
}

// runOrderFlags returns the flags that give the plugins an order of classes. The seed is "" for an order that takes none.
func (s *session) runOrderFlags(order, seed string) []string {
	var flags []string
	for _, p := range s.args.reachedPlugins() {
		flags = append(flags, "-D"+p.name+".runOrder="+order)
		if seed != "" {
			flags = append(flags, "-D"+p.name+".runOrder.random.seed="+seed)
		}
	}
	return flags
}

// classesOfLastModule returns, in order, the top-level classes of a trial's tests that share a module with the last.
func (s *session) classesOfLastModule() []string {
	all := classNamesOf(s.task.Only)
	if len(all) == 0 {
		return nil
	}
	lastModule := s.moduleOfClass(all[len(all)-1])

	var classes []string
	for _, class := range all {
		topLevel := outermost(class)
		if s.moduleOfClass(class) == lastModule && !slices.Contains(classes, topLevel) {
			classes = append(classes, topLevel)
		}
	}
	return classes
}

// seedThatMovesToEnd returns a seed by which Java's Collections.shuffle moves the item at an index, of n, to the end.
// The shuffle's first draw picks that item.
func seedThatMovesToEnd(index, n int) string {
	for seed := uint64(0); ; seed++ {
		if random := newJavaRandom(seed); random.nextInt(n) == index {
			return strconv.FormatUint(seed, 10)
		}
	}
}

// A startOrder numbers classes from 1, in the order in which Maven announced them.
type startOrder map[string]int

// read takes in one line of Maven's output.
func (o startOrder) read(line string) {
	_, class, announces := strings.Cut(line, "Running ")
	if announces && o[class] == 0 {
		o[class] = len(o) + 1
	}
}

// of returns the number of a result's class, or else that of its top-level class, or 0 if neither was announced.
func (o startOrder) of(r *result.Result) int { return cmp.Or(o[r.Scope], o[outermost(r.Scope)]) }

// orderByModule returns each module's tests as they ran: classes as Maven announced them, and methods as reports have them.
func (s *session) orderByModule(results []*result.Result, started startOrder) map[string][]*result.Result {
	sorted := slices.Clone(results)
	slices.SortStableFunc(sorted, func(a, b *result.Result) int { return cmp.Compare(started.of(a), started.of(b)) })

	order := map[string][]*result.Result{}
	for _, r := range sorted {
		if r.Outcome != result.Skipped {
			module := s.task.Repo.Locate(s.moduleOfClass(r.Scope))
			order[module] = append(order[module], r)
		}
	}
	return order
}

// moduleOfClass returns the first module that has compiled a test class, or "" if none has.
func (s *session) moduleOfClass(class string) string {
	for _, module := range s.modules {
		if _, err := os.Stat(filepath.Join(testClassesDir(module), classFile(class))); err == nil {
			return module
		}
	}
	return ""
}

// classNamesOf returns the classes of some tests, each in the place of its first test.
func classNamesOf(tests []*result.Result) []string {
	var classes []string
	for _, test := range tests {
		if !slices.Contains(classes, test.Scope) {
			classes = append(classes, test.Scope)
		}
	}
	return classes
}
