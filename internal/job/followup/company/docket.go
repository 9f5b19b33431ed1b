package company

import (
	"cmp"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A PlannedRerun is one rerun.
type PlannedRerun struct {
	Subject *result.Result
	// Tests are those to run, in order. With none, the whole suite runs as the command has it.
	Tests []*result.Result
	Seed  string
	// Workers is 0 for the command's own number.
	Workers int
	// WithoutLeftovers asks for a rerun without the files that the command left.
	WithoutLeftovers bool
	// Purpose says what the step is for, in words for the user.
	Purpose string
}

// A Docket is the failures of one run that reruns may excuse.
type Docket struct {
	// Warning, if set, says why known flakes were not rerun.
	Warning  string
	hearings []*hearing
}

// NewDocket returns the docket of a part's failures. It is empty unless the part could pass.
func NewDocket(part result.Part, snapshot rule.Snapshot) *Docket {
	if !slices.ContainsFunc(part.Results, (*result.Result).Fails) {
		return &Docket{}
	}

	d := &Docket{}
	matches := rule.Match(snapshot.Rules, part.Results)
	blocksAnyway := false
	for _, reason := range gate.Judge(part.WithProof(result.Confirmed), snapshot).Reasons {
		if reason.Kind == gate.KindFailure && !d.list(reason.Result, matches, snapshot) {
			blocksAnyway = true
		}
	}

	newcomers := len(d.newcomers())
	if newcomers == 0 {
		// With every failure held, an exit code can only speak of something else.
		blocksAnyway = blocksAnyway || part.Proof == result.Muted && part.HasUnexplainedExit()
	} else {
		blocksAnyway = blocksAnyway || len(part.Errors) > 0 || result.Mass(newcomers, len(part.Results))
	}
	if blocksAnyway {
		if newcomers < len(d.hearings) {
			return &Docket{Warning: "known flakes were not rerun, since the run blocks whatever they do"}
		}
		return &Docket{}
	}

	d.gatherCompanies(part.Report)
	return d
}

// list puts a blocking failure on the docket, and reports whether it has a place there.
func (d *Docket) list(failed *result.Result, matches *rule.Matches, snapshot rule.Snapshot) bool {
	if hasHadItsReruns := failed.Reruns != nil; hasHadItsReruns {
		return false
	}
	h := &hearing{usualCompany: usualCompany{subject: failed}, place: inCheckout}
	if evidence := matches.KnownFlake(failed); evidence != nil {
		h.failuresAllowed = FailuresAllowed(evidence.Record)
	} else if snapshot.Admits(failed) {
		h.isNewcomer = true
		h.failuresAllowed = newcomerReruns
	} else {
		return false
	}
	d.hearings = append(d.hearings, h)
	return true
}

// gatherCompanies finds each test's company, and puts the cheapest first.
func (d *Docket) gatherCompanies(run result.Report) {
	anyWithheld := slices.ContainsFunc(run.Results, func(r *result.Result) bool { return r.Withheld })
	for _, h := range d.hearings {
		h.usualCompany = companyOf(h.subject, run)
		if !anyWithheld {
			h.suite = wholeSuite(h.subject, run)
		}
		if h.isUnknown && anyWithheld {
			h.reruns.Doubt = "its runner did not say which tests ran before it, and the whole suite has tests that must not run"
		}
	}
	slices.SortStableFunc(d.hearings, func(a, b *hearing) int { return cmp.Compare(a.cost(), b.cost()) })
}

// Next returns the next rerun to make. There is none once each test has passed, or once one has failed for good.
func (d *Docket) Next() (PlannedRerun, bool) {
	if slices.ContainsFunc(d.hearings, (*hearing).isLost) {
		return PlannedRerun{}, false
	}
	open := d.open()
	for _, h := range open {
		// A test that comes later in the same process has this one run on the way.
		isOnTheWay := slices.ContainsFunc(open, func(other *hearing) bool {
			return other.place == h.place && !h.isUnknown && other.includes(h.usualCompany)
		})
		if !isOnTheWay {
			return h.step(), true
		}
	}
	if len(open) > 0 {
		return open[0].step(), true // Each comes before another, in different executions.
	}
	return PlannedRerun{}, false
}

func (d *Docket) open() []*hearing {
	return slices.DeleteFunc(slices.Clone(d.hearings), func(h *hearing) bool { return !h.isOpen() })
}

// Learn takes in what a step's rerun gave.
func (d *Docket) Learn(step PlannedRerun, rerun result.Part) {
	var ran result.Builder
	for _, r := range rerun.Results {
		ran.Repeat(r)
	}
	for _, h := range d.open() {
		if step.WithoutLeftovers == (h.place == withoutLeftovers) {
			h.learn(rerun, &ran, h.subject == step.Subject)
		}
	}
}

// GiveUp ends the hearings that are still open, for a reason.
func (d *Docket) GiveUp(reason string) {
	for _, h := range d.open() {
		h.reruns.Doubt = reason
	}
}

// Excused returns the known flakes that have passed a rerun.
func (d *Docket) Excused() []*result.Result {
	var excused []*result.Result
	for _, h := range d.hearings {
		if h.reruns.Passed && !h.isNewcomer {
			excused = append(excused, h.subject)
		}
	}
	return excused
}

// Apply gives each test what its reruns showed. A newcomer's outcome stands until it is admitted.
func (d *Docket) Apply() {
	d.GiveUp("its reruns were ended, since the run blocks whatever they show")
	for _, h := range d.hearings {
		h.subject.Reruns = new(h.reruns)
		if !h.isNewcomer {
			h.record()
		}
	}
}

// record adds the reruns' attempts to the subject's. After a pass it is flaky, and still needs its rule.
func (h *hearing) record() {
	for _, attempt := range h.attempts {
		attempt.Attachments = nil // They are gone with the rerun's folder.
		h.subject.Attempts = append(h.subject.Attempts, attempt)
	}
	if h.reruns.Passed {
		h.subject.Outcome = result.Flaky
		h.subject.FlakyFails = true
	}
}

func (d *Docket) newcomers() []Newcomer {
	var newcomers []Newcomer
	for _, h := range d.hearings {
		if h.isNewcomer {
			newcomers = append(newcomers, Newcomer{hearing: h})
		}
	}
	return newcomers
}

// Newcomers returns the tests that have never flaked, if every test on the docket has passed a rerun.
func (d *Docket) Newcomers() []Newcomer {
	if slices.ContainsFunc(d.hearings, func(h *hearing) bool { return !h.reruns.Passed }) {
		return nil
	}
	return d.newcomers()
}
