// Package hunt finds the flaky tests of a suite by experiment. It decides what to run, and a [SuiteLab] runs it,
// so this package does no I/O itself.
//
// A hunt runs many tests at a time, under one variation after another: an order, a seed, a time zone. One such run is
// a sweep. A test that has both passed and failed is a suspect. It becomes a find once both outcomes have come again.
// One find is triaged, and its cause is then tried on all the others at once.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A SuiteLab runs a suite's tests.
type SuiteLab interface {
	// Sweep runs the tests in Conditions.Before, in that order, or else the whole suite. It ends the run at a time limit.
	// A failure, a crash or a hang of the tests is not an error.
	Sweep(ctx context.Context, conditions triage.Conditions, limit time.Duration) (Sweep, error)
	// Triage runs triage.Run on a brief, and ends it when the brief's time box does.
	// It passes the conditions of each trial through restrict.
	Triage(ctx context.Context, brief triage.Brief, restrict Restriction) (triage.Note, error)
	// RunTwice runs a test twice in one process with its runner's own command, and returns the worse outcome.
	// That is result.Skipped if the runner has no such command.
	RunTwice(ctx context.Context, test triage.Ref, limit time.Duration) result.Outcome
	// HasSharedSetUp reports whether a test's file has set-up that runs once for many tests.
	HasSharedSetUp(ctx context.Context, test triage.Ref) bool
}

// A Restriction returns conditions that run none of the tests which a hunt leaves out.
type Restriction func(triage.Conditions) triage.Conditions

// A Sweep is what one run of many tests showed.
type Sweep struct {
	Results []*result.Result
	// Orders holds the tests of each process, in the order in which they ran.
	Orders [][]triage.Ref
	Levers []triage.Lever
	// Changes are what the tests left changed, if the conditions asked for that to be watched.
	Changes []triage.SharedStateChange
	// Trouble says what went wrong outside the tests.
	Trouble string
	// TimedOut means that the run was ended at its limit.
	TimedOut bool
}

// An Assignment is what a hunt starts from.
type Assignment struct {
	triage.Pace
	Budget time.Duration
	// Tests are those that may run, as their runner listed them. Partial means that the command has others too.
	Tests   []triage.Ref
	Partial bool
	// Wanted says which tests to find the flakes among. The rest run only as their company. If it is nil, all are wanted.
	Wanted func(triage.Ref) bool
	// WatchesCompany also confirms the flakes that show among the rest, which a wanted test may be the cause of.
	WatchesCompany bool
	// Settings are the time zones, locales and numbers of CPUs to try.
	Settings []triage.Conditions
}

// A hunt is one hunt under way.
type hunt struct {
	ctx context.Context
	lab SuiteLab
	Assignment
	deadline time.Time

	ledger *ledger
	costs  costs
	// levers are those that the runner has.
	levers map[triage.Lever]bool

	// hasCoveredPairs means that every two tests have been neighbours.
	hasCoveredPairs bool

	// runs counts the sweeps and the trials of triages.
	runs int
	// lackedTime means that something was left out, or cut down, to keep to the budget.
	lackedTime bool
	// firstTrouble is what first went wrong outside the tests.
	firstTrouble string
	warnings     []string
}

// Run hunts until the budget is spent, the context ends, or there is no more to try. It then returns what it has found.
// It fails only if not one test can be run.
func Run(ctx context.Context, lab SuiteLab, assignment Assignment) (Haul, error) {
	h := &hunt{
		ctx:        ctx,
		lab:        lab,
		Assignment: assignment,
		deadline:   assignment.Now().Add(assignment.Budget),
		ledger:     newLedger(assignment),
		levers:     map[triage.Lever]bool{},
	}
	if len(h.ledger.wantedUnits()) == 0 {
		return Haul{}, nil
	}
	if err := h.survey(); err != nil {
		return Haul{}, err
	}

	plan := newSchedule(h.families())
	defer plan.close()
	for !h.stopped() && !plan.isDone() {
		h.explore(plan)
		if plan.isDone() {
			h.confirmAtLength()
		}
		h.explain()
		for _, polluter := range h.newPolluters() {
			plan.add(family{name: leakersName, weight: leakersWeight, variations: h.after(polluter)})
		}
	}
	return h.haul(plan), nil
}

// ErrNoTestRan is the error for a hunt in which no test passed or failed.
var ErrNoTestRan = errors.New("not one test ran")

// survey makes the first sweep, in the usual order. It shows which tests there truly are, and what they cost.
func (h *hunt) survey() error {
	first := h.usualOrder(h.ledger.wantedUnits())
	shown := h.sweepPastStoppers(first, h.surveyLimit)
	if !h.ledger.anyRan() {
		if cause := context.Cause(h.ctx); cause != nil {
			return fmt.Errorf("%w before %w ended the hunt", ErrNoTestRan, cause)
		}
		return fmt.Errorf("%w. %s", ErrNoTestRan, h.firstTrouble)
	}

	if first.conditions.Suite {
		h.ledger.adoptOrder(shown.Orders)
	}
	h.ledger.dropSkipped()
	return nil
}

// While finds wait for their triage, a hunt goes on exploring for a part of the remaining time.
// It takes the larger part while its plan has promise, since a flake with no cause is worth more than one that is missed.
const (
	exploringShare = 0.5
	promisingShare = 0.8
)

// explore makes sweeps and confirms their suspects, until the plan is done or it is time to explain the finds.
// Suspects are confirmed at once, so that none is lost when the hunt is cut short.
func (h *hunt) explore(plan *schedule) {
	timeAtStart := h.timeLeft()
	for !h.stopped() {
		next, from := plan.next()
		if next == nil {
			return
		}

		h.takeTurn(from, next)
		h.confirm()

		share := exploringShare
		if plan.hasPromise() {
			share = promisingShare
		}
		timeSpent := timeAtStart - h.timeLeft()
		if float64(timeSpent) > share*float64(timeAtStart) && h.nextToTriage() != nil {
			return
		}
	}
}

// takeTurn sweeps a family's next variation, or ends the family if there is no time for that.
func (h *hunt) takeTurn(from *turn, next *variation) {
	affordable := h.cutToFit(next)
	if affordable == nil {
		from.close()
		return
	}
	start := h.Now()
	before := len(those(h.ledger.tests, (*test).hasBothOutcomes))
	h.sweepPastStoppers(affordable, h.limitFor)
	after := len(those(h.ledger.tests, (*test).hasBothOutcomes))
	from.count(h.Now().Sub(start), after > before)
}

func (h *hunt) timeLeft() time.Duration {
	return h.deadline.Sub(h.Now())
}

// stopped reports whether the context or the budget has ended.
func (h *hunt) stopped() bool {
	return h.ctx.Err() != nil || h.timeLeft() <= 0
}

func (h *hunt) warn(format string, args ...any) {
	h.warnings = append(h.warnings, fmt.Sprintf(format, args...))
}
