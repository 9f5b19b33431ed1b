package triage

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

// mostSeedValue is the highest seed, which every language can take.
const mostSeedValue = 1<<31 - 1
