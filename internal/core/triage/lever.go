package triage

import "fmt"

// A Lever is something that only some runners let a trial set.
type Lever string

// The levers. The first three are sources of chance, and each takes a seed.
const (
	HashSeed      Lever = "hash"      // The order of Python's sets, by PYTHONHASHSEED.
	RandomSeed    Lever = "random"    // The language's own random numbers, and those of libraries that a runner seeds.
	IterationSeed Lever = "iteration" // The order in which unordered collections give their items.
	RaceDetector  Lever = "race"      // The runtime's detector of data races.
	UndoChanges   Lever = "undo"      // Putting state back after each test.
)

// sourcesOfChance are the levers that take a seed.
var sourcesOfChance = []Lever{IterationSeed, HashSeed, RandomSeed}

// Seeds holds a seed for some sources of chance. Each is from 1 to mostSeedValue.
type Seeds map[Lever]int

const (
	// HashSeedVariable is the environment variable that sets the hash seed.
	HashSeedVariable = "PYTHONHASHSEED"
	// SteadyHashSeed is the hash seed of every trial that is not Fresh, and asks for no other.
	SteadyHashSeed = 1
	// firstSeed starts each series of seeds.
	firstSeed = SteadyHashSeed + 1
	// mostSeedValue is the highest seed, which every language can take.
	mostSeedValue = 1<<31 - 1
)

// describe says in words what the lever sets.
func (l Lever) describe() string {
	switch l {
	case HashSeed:
		return "hash order"
	case RandomSeed:
		return "random numbers"
	case IterationSeed:
		return "iteration order"
	case RaceDetector:
		return "the race detector"
	default:
		return "state back"
	}
}

// withSeed says in words that the lever has a seed.
func (l Lever) withSeed(seed int) string {
	if l == HashSeed {
		return fmt.Sprintf("%s=%d", HashSeedVariable, seed)
	}
	return fmt.Sprintf("with the seed %d for %s", seed, l.describe())
}
