package hunt_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A fixed seed keeps the property tests from flaking. RAPID_SEED=N or -rapid.seed=N picks another.
func TestMain(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		_ = flag.Set("rapid.seed", "1")
	}
	_ = flag.Set("rapid.checks", "10") // Each is a whole hunt. -rapid.checks=N makes more.
	m.Run()
}

// A process is what the tests of one simulated run share.
type process struct {
	suite *suite
	triage.Conditions
	round int
	state map[string]int
	// crashed and hung are set by a test that ends the run.
	crashed, hung bool
}

// A behaviour is the body of a simulated test. It reports whether the test passes.
type behaviour func(p *process) bool

func healthy(*process) bool { return true }
func broken(*process) bool  { return false }

func sets(name string, value int) behaviour {
	return func(p *process) bool {
		p.state[name] = value
		return true
	}
}

func expects(name string, value int) behaviour {
	return func(p *process) bool { return p.state[name] == value }
}

func failsAgain(name string) behaviour {
	return func(p *process) bool {
		p.state[name]++
		return p.state[name] == 1
	}
}

func failsAtRate(rate float64) behaviour {
	return func(p *process) bool { return p.suite.random.Float64() >= rate }
}

// drawsSeeded draws from a generator that its project seeds once, unless a trial imposes a seed.
// It passes with the project's first number, and fails with one in so many of the others.
func drawsSeeded(name string, oneIn int) behaviour {
	return func(p *process) bool {
		p.state[name]++
		if seed := p.Seeds[triage.RandomSeed]; seed != 0 {
			return rand.New(rand.NewPCG(uint64(seed+p.round), 0)).IntN(oneIn) != 0
		}
		return p.state[name]%oneIn != 0
	}
}

// failsFromRun fails once it has run so often in a process.
func failsFromRun(name string, run int) behaviour {
	return func(p *process) bool {
		p.state[name]++
		return p.state[name] < run
	}
}

// failsWithSeeds fails where the iteration seed is a multiple of a number.
func failsWithSeeds(every int) behaviour {
	return func(p *process) bool {
		seed, isSeeded := p.Seeds[triage.IterationSeed]
		return !isSeeded || seed%every != 0
	}
}

// A suite is a simulated one, with a clock of its own. It implements hunt.SuiteLab.
type suite struct {
	tests      []triage.Ref
	behaviours map[string]behaviour
	// start is what a run costs, and each what a test does.
	start, each time.Duration
	canWatch    bool

	random  *rand.Rand
	elapsed time.Duration
	triages int
	// timeBox, if set, cuts each triage short.
	timeBox time.Duration
	// afterRun, if set, is called after each run.
	afterRun func()
}

func newSuite() *suite {
	return &suite{behaviours: map[string]behaviour{}, start: time.Second, each: time.Millisecond, random: rand.New(rand.NewPCG(1, 2))}
}

func (s *suite) add(file, name string, body behaviour) *suite {
	s.tests = append(s.tests, triage.Ref{Scope: file, Path: []string{name}})
	s.behaviours[name] = body
	return s
}

// addMany adds tests whose names are a prefix and a number, and returns those names.
func (s *suite) addMany(file, prefix string, count int, body func(i int) behaviour) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
		s.add(file, names[i], body(i))
	}
	return names
}

func (s *suite) now() time.Time { return time.Unix(0, 0).Add(s.elapsed) }

func (s *suite) assignment(budget time.Duration) hunt.Assignment {
	return hunt.Assignment{
		Pace:     triage.Pace{Now: s.now, Report: func(triage.Progress) {}},
		Budget:   budget,
		Tests:    s.tests,
		Settings: triage.UsualSettings(),
	}
}

func (s *suite) Sweep(_ context.Context, c triage.Conditions, limit time.Duration) (hunt.Sweep, error) {
	order := c.Before
	if c.Suite {
		order = s.tests
	}
	p := &process{suite: s, Conditions: c, state: map[string]int{}}
	sweep := hunt.Sweep{Levers: []triage.Lever{triage.IterationSeed, triage.RandomSeed}, Orders: [][]triage.Ref{nil}}

	end := s.elapsed + limit
	s.elapsed += s.start
	for _, test := range order {
		before := maps.Clone(p.state)
		r := s.runRounds(test, p)
		for _, name := range slices.Sorted(maps.Keys(p.state)) {
			if c.Watch && s.canWatch && p.state[name] != before[name] {
				sweep.Changes = append(sweep.Changes, triage.SharedStateChange{SharedState: triage.SharedState{Name: name}, By: test})
			}
		}
		if p.hung || s.elapsed > end {
			s.elapsed = end
			sweep.TimedOut = true
			break
		}
		if p.crashed {
			sweep.Trouble = "the runner crashed"
			break
		}
		sweep.Results = append(sweep.Results, r)
		sweep.Orders[0] = append(sweep.Orders[0], test)
	}
	if s.afterRun != nil {
		s.afterRun()
	}
	return sweep, nil
}

func (s *suite) runRounds(test triage.Ref, p *process) *result.Result {
	r := test.Result()
	r.Outcome = result.Passed
	for p.round = range p.RoundsInProcess() {
		s.elapsed += s.each
		attempt := result.Attempt{Outcome: result.Passed, Duration: s.each}
		if !s.behaviours[test.Path[len(test.Path)-1]](p) {
			attempt.Outcome = result.Failed
			attempt.Failures = []result.Failure{{Message: "expected better"}}
			r.Outcome = result.Failed
		}
		r.Attempts = append(r.Attempts, attempt)
	}
	return r
}

func (s *suite) Triage(ctx context.Context, brief triage.Brief, restrict hunt.Restriction) (triage.Note, error) {
	s.triages++
	brief.Box = cmp.Or(s.timeBox, brief.Box)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lab := subjectLab{suite: s, subject: brief.Test, restrict: restrict, end: s.elapsed + brief.Box, timeIsUp: cancel}
	return triage.Run(ctx, lab, brief)
}

// RunTwice is that of a runner with no command to run a test twice.
func (s *suite) RunTwice(context.Context, triage.Ref, time.Duration) result.Outcome {
	return result.Skipped
}

func (s *suite) HasSharedSetUp(_ context.Context, test triage.Ref) bool {
	return test.Scope == fileWithSharedSetUp
}

const fileWithSharedSetUp = "set up once"

// A subjectLab makes the trials of one triage in a simulated suite.
type subjectLab struct {
	*suite
	subject  triage.Ref
	restrict hunt.Restriction
	end      time.Duration
	timeIsUp func()
}

func (subjectLab) Command(triage.Conditions) []string { return nil }

func (l subjectLab) Try(ctx context.Context, c triage.Conditions) (triage.Observation, error) {
	c = l.restrict(c)
	if c.Apart {
		c.Before = nil
	}
	c.Before = slices.Concat(c.Before, []triage.Ref{l.subject}, c.After)
	sweep, err := l.Sweep(ctx, c, l.end-l.elapsed)
	if l.elapsed >= l.end {
		l.timeIsUp()
	}

	seen := triage.Observation{Outcome: result.Skipped, Levers: sweep.Levers, OwnTime: l.each}
	if place := slices.IndexFunc(sweep.Orders[0], l.subject.Is); place >= 0 {
		r := sweep.Results[place]
		seen.Outcome = r.Outcome
		seen.Failures = r.Failures()
		seen.Earlier = sweep.Orders[0][:place]
		seen.Later = sweep.Orders[0][place+1:]
		for _, attempt := range r.Attempts {
			seen.Rounds = append(seen.Rounds, attempt.Outcome == result.Failed)
		}
	}
	return seen, err
}

// A fataler is a *testing.T, or rapid's.
type fataler interface{ Fatal(...any) }

func (s *suite) hunt(t fataler, assignment hunt.Assignment) hunt.Haul {
	haul, err := hunt.Run(context.Background(), s, assignment)
	if err != nil {
		t.Fatal(err)
	}
	return haul
}

// found returns the class and the polluters of each find, by its name.
func found(haul hunt.Haul) map[string]string {
	finds := map[string]string{}
	for _, find := range haul.Finds {
		finds[find.Note.Test.Path[0]] = fmt.Sprint(find.Note.Classification, " ", find.Note.Polluters)
	}
	return finds
}
