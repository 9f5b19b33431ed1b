// Package culprit finds the commit that brought a flake in, by a bisection that allows for the flake's rate.
//
// The culprit and all its descendants fail at that rate, and no other commit fails. So a failure is certain, and shows
// that the culprit is that commit or an ancestor. Clean runs only make that less likely, until it can be ruled out.
package culprit

import (
	"context"
	"math"
	"slices"
)

const (
	// missChance is the chance of passing by luck at which a revision is ruled out. A search has several such chances.
	missChance = 0.005
	// fewestRuns keeps a commit from being cleared by a run or two, however surely the test has failed so far.
	fewestRuns = 3
	// mostWeighed is how many commits are weighed as the next one to try. In a longer history they are a sample.
	mostWeighed = 200
)

// A Revision is a state of the code.
type Revision struct {
	// Parents are the positions of those parents that the history has. Each is lower than the revision's own.
	Parents []int
}

// A Behaviour is what a test did at a revision.
type Behaviour int

// The behaviours.
const (
	// Passes means that all the runs that were asked for were clean.
	Passes Behaviour = iota
	// Fails means that the test failed as the flake does.
	Fails
	// Absent means that the revision does not have the test, which so cannot flake there.
	Absent
	// Unusable means that nothing can be learned there, as when the code does not build.
	Unusable
)

// A Probe runs the test at the revision in a position, until it fails or has had some runs.
type Probe func(ctx context.Context, position, runs int) (Behaviour, error)

// A Bisection is what a search has found.
type Bisection struct {
	// Suspects are the positions of the revisions that may have brought the flake in, lowest first. The test has failed
	// at the last. Position 0 stands for all that came before it too. There are none if the test never failed.
	Suspects []int
	// Unusable holds those of them that could not be tried.
	Unusable []int
}

// RunsToClear returns how many clean runs rule a revision out, for a flake that has at least some rate.
func RunsToClear(rate float64) int {
	const most = math.MaxInt32
	if rate <= 0 {
		return most
	}
	return max(fewestRuns, int(min(math.Ceil(math.Log(missChance)/math.Log1p(-min(rate, 1))), most)))
}

// Search looks for the first revision that has a flake of at least some rate. The history starts with the oldest
// revision to try, and ends with one that descends from all others. With an error, it returns what it knew by then.
func Search(ctx context.Context, history []Revision, rate float64, probe Probe) (Bisection, error) {
	s := &search{
		history:  history,
		probe:    probe,
		needed:   RunsToClear(rate),
		failing:  len(history) - 1,
		clean:    make([]int, len(history)),
		unusable: make([]bool, len(history)),
	}
	if behaviour, err := probe(ctx, s.failing, s.needed); err != nil || behaviour != Fails {
		return Bisection{}, err
	}
	err := s.narrow(ctx)
	return s.answer(), err
}

type search struct {
	history []Revision
	probe   Probe
	// needed is how many clean runs rule a revision out.
	needed int
	// failing is the oldest revision at which the test has failed.
	failing int
	// clean counts, for each revision, the clean runs that it has had, and that its descendants have had.
	clean    []int
	unusable []bool
}

// narrow tries revisions until none is left that could tell more.
func (s *search) narrow(ctx context.Context) error {
	// The ends come first, since nothing between them matters if the flake is newer or older than those.
	for _, end := range []int{s.failing - 1, 0} {
		if !slices.Contains(s.open(), end) {
			continue
		}
		if err := s.try(ctx, end, s.needed); err != nil {
			return err
		}
	}

	for {
		open := s.open()
		if len(open) == 0 {
			return nil
		}
		// Half the runs are wrong at times. Later steps put that right, for less than it costs to be sure at each step.
		next := s.mostTelling(open)
		if err := s.try(ctx, next, (s.needed+1)/2); err != nil {
			return err
		}
	}
}

// try gives a revision up to some runs, and no more than would rule it out.
func (s *search) try(ctx context.Context, position, runs int) error {
	runs = min(runs, s.needed-s.clean[position])
	behaviour, err := s.probe(ctx, position, runs)
	if err != nil {
		return err
	}

	switch behaviour {
	case Fails:
		s.failing = position
		// The runs that were clean here and later were so by luck, whichever suspect is the culprit. They clear none.
		lucky := s.clean[position]
		s.countClean(position, -lucky)
	case Unusable:
		s.unusable[position] = true
	case Absent:
		s.countClean(position, s.needed)
	case Passes:
		s.countClean(position, runs)
	}
	return nil
}

func (s *search) countClean(position, runs int) {
	for _, ancestor := range s.lineOf(position) {
		s.clean[ancestor] += runs
	}
}

// lineOf returns a revision's ancestors, lowest first, and then the revision.
func (s *search) lineOf(position int) []int {
	inLine := make([]bool, position+1)
	inLine[position] = true
	var line []int
	for i := position; i >= 0; i-- {
		if !inLine[i] {
			continue
		}
		line = append(line, i)
		for _, parent := range s.history[i].Parents {
			inLine[parent] = true
		}
	}
	slices.Reverse(line)
	return line
}

// suspects returns the revisions that may still be the culprit.
func (s *search) suspects() []int {
	return slices.DeleteFunc(s.lineOf(s.failing), func(i int) bool { return i != s.failing && s.clean[i] >= s.needed })
}

// open returns the suspects that are worth trying.
func (s *search) open() []int {
	return slices.DeleteFunc(s.suspects(), func(i int) bool { return i == s.failing || s.unusable[i] })
}

// mostTelling returns the revision that is nearest to an even chance of having the flake.
func (s *search) mostTelling(open []int) int {
	// A suspect's weight is the chance that it would have had its clean runs, were it the culprit.
	weights := make([]float64, len(s.history))
	total := 0.0
	for _, i := range s.suspects() {
		weights[i] = math.Pow(missChance, float64(s.clean[i])/float64(s.needed))
		total += weights[i]
	}

	best, leastGap := open[0], math.Inf(1)
	for i := 0; i < len(open); i += 1 + len(open)/mostWeighed {
		weight := 0.0
		for _, ancestor := range s.lineOf(open[i]) {
			weight += weights[ancestor]
		}
		if gap := math.Abs(weight - total/2); gap < leastGap {
			best, leastGap = open[i], gap
		}
	}
	return best
}

func (s *search) answer() Bisection {
	answer := Bisection{Suspects: s.suspects()}
	for _, i := range answer.Suspects {
		if s.unusable[i] {
			answer.Unusable = append(answer.Unusable, i)
		}
	}
	return answer
}
