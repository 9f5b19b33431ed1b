package triage

import (
	"cmp"
	"slices"
	"time"
)

const (
	// Conditions that cost a whole suite each are tried once for every runsAlonePerSuiteRun runs alone,
	// but at least fewestSuiteRuns times and at most mostSuiteRuns times.
	runsAlonePerSuiteRun = 10
	fewestSuiteRuns      = 3
	mostSuiteRuns        = 20

	// The first look at the suite may take as long as so many starts of the runner, or leastFirstLook if that is longer.
	startsPerFirstLook = 20
	leastFirstLook     = 45 * time.Second
	// slowSuiteShare is the part of the time box that the suite gets, if it did not end within that first look.
	slowSuiteShare = 2
	// Once the suite's time is known, a trial that takes so many times as long is cut off, since some test must hang.
	suitesPerHang = 5
)

// A suiteLog holds what the trials have shown of the other tests.
type suiteLog struct {
	// usual is the company that the subject has in the usual order.
	usual Company
	// others are the tests that may take part, in their usual order.
	others []Ref
	// isSlow means that the suite has not ended in the time that it was given.
	isSlow bool
	// changes are those of all watched trials.
	changes []SharedStateChange
	// othersFail means that another test has been seen to fail.
	othersFail bool
	// paired holds the tests that have run alone with the subject.
	paired refSet
	// proof is that of the latest finding about other tests.
	proof orderProof
}

// meet takes in the company of a run of the whole suite in its usual order.
func (l *suiteLog) meet(observed Observation) {
	l.isSlow = observed.Cut
	if observed.ran() && !observed.Cut {
		l.usual = observed.Company
		l.others = slices.Concat(observed.Earlier, observed.Beside, observed.Later)
	}
}

// learn takes in what a trial showed of the other tests.
func (l *suiteLog) learn(observed Observation) {
	l.changes = append(l.changes, observed.Changes...)
	l.othersFail = l.othersFail || len(observed.OthersFailed) > 0
}

// changedByLoading returns the files that were seen to change shared state as they were loaded.
func (l *suiteLog) changedByLoading() []string {
	var scopes []string
	for _, change := range l.changes {
		if change.isByLoading() && !slices.Contains(scopes, change.By.Scope) {
			scopes = append(scopes, change.By.Scope)
		}
	}
	return scopes
}

// suiteRuns returns how often to try conditions that cost a whole suite each.
func (r *runbook) suiteRuns() int {
	if r.seekingPass() {
		return fewestSuiteRuns
	}
	return min(max(r.brief.Repeat/runsAlonePerSuiteRun, fewestSuiteRuns), mostSuiteRuns)
}

// checkSuite runs the suite once, in its usual order. A suite that takes long is put off,
// and until then only the tests of the subject's own file or class take part.
func (r *runbook) checkSuite() {
	r.lookAtSuite(r.firstLook())
}

// firstLook returns the time that the suite gets at first.
func (r *runbook) firstLook() time.Duration {
	return min(max(leastFirstLook, startsPerFirstLook*r.alone.quickest), r.share(slowSuiteShare))
}

// checkSlowSuite gives a suite that was put off a second, longer chance.
func (r *runbook) checkSlowSuite() {
	if !r.suite.isSlow {
		return
	}
	if r.share(slowSuiteShare) > r.firstLook() {
		r.lookAtSuite(r.share(slowSuiteShare))
	}
	if r.suite.isSlow {
		r.logOrder("Its suite did not end within %s, so only its own file or class took part.", r.share(slowSuiteShare))
	}
}

// lookAtSuite runs the suite with its state watched, for no longer than a limit, and follows up on the outcome sought.
func (r *runbook) lookAtSuite(limit time.Duration) {
	c := inSuite
	c.Watch = true
	c.Within = limit
	start := r.brief.Now()
	observed := r.trials.once("in its suite", c, &r.note.InSuite)
	r.suite.learn(observed)
	r.suite.meet(observed)
	if !observed.Cut {
		r.trials.longest = max(leastFirstLook, suitesPerHang*r.brief.Now().Sub(start))
	}
	if r.isSought(observed) {
		r.findCulprits(StateLeakage, inSuite, observed)
	}
}

// neighbours returns the listed tests of the subject's own file or class.
func (b *Brief) neighbours() []Ref {
	subject := b.Test.Result()
	var tests []Ref
	for _, test := range b.Suite {
		if test.Scope == subject.Scope && test.Project == subject.Project && IsSeparable(test.Result(), subject) {
			tests = append(tests, test)
		}
	}
	return tests
}

// checkSuiteAtLength repeats the suite in its usual order, for a polluter that does harm only at times.
func (r *runbook) checkSuiteAtLength() {
	if r.suite.isSlow {
		return
	}
	compared := r.compareFrom(r.note.InSuite, "in its suite", inSuite, r.suiteRuns())
	r.note.InSuite = compared.tally
	if compared.differs {
		r.findUncertainCulprits(StateLeakage, inSuite, compared)
	}
}

// nearestLast returns some tests in an order that any runner can give before the subject. Runners keep the tests of a
// file or group together, so those that share the subject's have to come last.
func (r *runbook) nearestLast(tests []Ref) []Ref {
	return slices.SortedStableFunc(slices.Values(tests), func(a, b Ref) int {
		return cmp.Compare(a.nearness(r.brief.Test), b.nearness(r.brief.Test))
	})
}
