package triage

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Conditions say how to run the subject in one trial. The zero value runs it alone.
type Conditions struct {
	// Before and After are the tests to run around the subject, in order, unless Suite asks for all tests.
	Before []Ref `json:"before,omitempty"`
	After  []Ref `json:"after,omitempty"`
	Suite  bool  `json:"suite,omitzero"`
	// Seed shuffles the tests.
	Seed string `json:"seed,omitempty"`
	// Workers is how many workers to use, or 0 for the command's own number.
	Workers int `json:"workers,omitzero"`
	// Twice runs the tests twice in one process, so that the subject meets what it left behind.
	Twice bool `json:"twice,omitzero"`
	// Rounds, unless it is 0, runs the subject so often in one process, to see a rare failure for the cost of one start.
	Rounds int `json:"rounds,omitzero"`
	// Apart runs the tests in Before in a process of their own, so that the subject meets only what they leave on disk.
	Apart bool `json:"apart,omitzero"`

	// Seeds fix sources of chance.
	Seeds Seeds `json:"seeds,omitempty"`
	// Race turns the race detector on.
	Race bool `json:"race,omitzero"`

	// Env holds the environment variables to set.
	Env map[string]string `json:"env,omitempty"`
	// CPUs and MiB limit the processors and the memory, unless they are 0.
	CPUs int `json:"cpus,omitzero"`
	MiB  int `json:"mib,omitzero"`
	// Load keeps the CPUs busy with other work.
	Load bool `json:"load,omitzero"`

	// Typed, if set, is a command that takes the place of the tests, seed and workers.
	Typed []string `json:"-"`
	// Watch asks what each test leaves changed, and Undo puts some of that back after each.
	Watch bool          `json:"-"`
	Undo  []SharedState `json:"-"`
	// Fresh starts the command anew, and leaves the hash seed to chance. All other trials have one hash seed,
	// unless Seeds gives another, so that a lab can fork them from a process that is loaded already.
	Fresh bool `json:"-"`
	// Within, unless it is 0, is the time after which the trial is cut off.
	Within time.Duration `json:"-"`
}

// withoutInstruments returns the conditions without what serves only to study them.
func (c Conditions) withoutInstruments() Conditions {
	c.Watch = false
	c.Undo = nil
	c.Within = 0
	return c
}

// levers returns those that a runner needs for the conditions. A typed command has to set them by itself.
func (c Conditions) levers() []Lever {
	if c.Typed != nil {
		return nil
	}
	needed := slices.Sorted(maps.Keys(c.Seeds))
	if c.Race {
		needed = append(needed, RaceDetector)
	}
	if len(c.Undo) > 0 {
		needed = append(needed, UndoChanges)
	}
	return needed
}

// RoundsInProcess returns how often each test runs in the trial's one process.
func (c Conditions) RoundsInProcess() int {
	if c.Twice {
		return 2
	}
	return max(c.Rounds, 1)
}

// The conditions that several checks use.
var (
	alone   = Conditions{Workers: 1}
	twice   = Conditions{Workers: 1, Twice: true}
	inSuite = Conditions{Suite: true}
)

// after returns the conditions that run the subject after some tests, all on one worker.
func after(tests []Ref, seed string) Conditions {
	return Conditions{Before: tests, Seed: seed, Workers: 1}
}

// listsOthers reports whether the conditions name any test to run around the subject.
func (c Conditions) listsOthers() bool {
	return len(c.Before) > 0 || len(c.After) > 0
}

// others returns the tests that the conditions name to run around the subject, in order.
func (c Conditions) others() []Ref {
	return slices.Concat(c.Before, c.After)
}

// String describes the conditions in words, such as "after a and b, seed 7, TZ=UTC".
func (c Conditions) String() string {
	phrases := []string{c.describeOthers()}
	if c.Twice {
		phrases = append(phrases, "twice in one process")
	}
	if c.Rounds > 1 {
		phrases = append(phrases, "repeated in one process")
	}
	for _, source := range slices.Sorted(maps.Keys(c.Seeds)) {
		phrases = append(phrases, source.withSeed(c.Seeds[source]))
	}
	if c.Race {
		phrases = append(phrases, "under the race detector")
	}
	if c.Seed != "" {
		phrases = append(phrases, "seed "+c.Seed)
	}
	if c.Workers > 1 {
		phrases = append(phrases, fmt.Sprintf("%d workers", c.Workers))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		phrases = append(phrases, name+"="+c.Env[name])
	}
	if c.CPUs > 0 {
		phrases = append(phrases, fmt.Sprintf("%d CPU", c.CPUs))
	}
	if c.MiB > 0 {
		phrases = append(phrases, fmt.Sprintf("%d MiB", c.MiB))
	}
	if c.Load {
		phrases = append(phrases, "under load")
	}
	return strings.Join(phrases, ", ")
}

// describeOthers says which tests run with the subject. A few are named, and more are only counted.
func (c Conditions) describeOthers() string {
	others := c.others()
	switch {
	case c.Suite:
		return "in its suite"
	case len(others) > mostPolluters:
		return fmt.Sprintf("with %d other tests", len(others))
	case len(c.After) > 0:
		return "beside " + joinNames(others)
	case len(c.Before) > 0:
		return "after " + joinNames(others)
	default:
		return "alone"
	}
}

// settableVariables are the environment variables that a trial may set. Their values come from a history that pull
// requests write to, so the list has none that can load code, or point a test at another database.
var settableVariables = []string{
	"TZ", "LC_ALL", "LANG", "CI", "GOMAXPROCS", "GOGC", "PYTHONHASHSEED", "UV_THREADPOOL_SIZE", "OMP_NUM_THREADS",
}

const (
	// mostWorkers is the most workers that a trial may start.
	mostWorkers = 256
	// mostRounds is the most rounds that a trial may make.
	mostRounds = 100_000
)

// Check refuses conditions that no triage would have made.
func (c Conditions) Check() error {
	plainValue := regexp.MustCompile(`^[\w./+:@-]{0,64}$`)
	for name, value := range c.Env {
		if !slices.Contains(settableVariables, name) || !plainValue.MatchString(value) {
			return fmt.Errorf("a trial cannot set %.40q to %.40q", name, value)
		}
	}

	for source, seed := range c.Seeds {
		if !slices.Contains(sourcesOfChance, source) || seed < 1 || seed > mostSeedValue {
			return fmt.Errorf("a trial cannot give %.40q the seed %d", source, seed)
		}
	}
	if c.Rounds < 0 || c.Rounds > mostRounds {
		return fmt.Errorf("a trial cannot have %d rounds", c.Rounds)
	}

	numbersInRange := min(c.Workers, c.CPUs, c.MiB) >= 0 && c.Workers <= mostWorkers
	if !numbersInRange || !plainValue.MatchString(c.Seed) {
		return fmt.Errorf("a trial cannot have the seed %.40q and %d workers", c.Seed, c.Workers)
	}
	return nil
}
