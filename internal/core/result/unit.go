package result

import "slices"

// A Unit is what one test process did, such as a Go package's. A failure can
// hide others only within its unit, or by keeping later units from starting,
// so a unit is what gets run again to confirm it.
type Unit struct {
	Name    string
	Results []*Result
	// Errors stand whatever a later run shows.
	Errors []Error
	// Unrecorded says what could not be seen of a process that passed. It blocks unless the runner can be believed.
	Unrecorded []Error
	// Clean means that the process ended by itself and with success.
	Clean bool
	// LastHeard names the test in which the output stopped, if the process exited 0. That test ended it, or closed its output.
	LastHeard string
	// Partial means that tests were left out which should run, for want of a way to tell them from others.
	Partial bool
	// Ordering says how its tests were ordered.
	Ordering Ordering

	// Crash is set if the process ended early while tests were running.
	Crash *Crash
	// Remarks are output that may report a failure which the runner does not
	// tell apart from another test's.
	Remarks []Remark
	// RemarkKeys holds the key of everything that could have been a remark. What a
	// clean run says too was no failure.
	RemarkKeys map[uint64]bool
	// Harmless holds the lines that passing tests logged, and those that followed the tests.
	// Where two runs differ in them, they show which words are chosen at random.
	Harmless map[LogSource][]string

	// SkipPlaces holds the places from which each skipped test logged, in order. The source there says why it skipped.
	SkipPlaces map[*Result][]string
	// Parallel holds the names of the top-level tests that waited for all the serial ones.
	Parallel map[string]bool
	// Suites are the tests that ran a whole Ginkgo suite, whose specs are the real tests.
	Suites []*Result
}

// A LogSource is a test and a place in the source from which it logs. The zero value is all that is outside tests.
type LogSource struct{ Test, Place string }

// A Crash is the early end of a unit. Tests that it cut short, or that had not started, have no result.
type Crash struct {
	Error
	// Hung are the tests that were running and never ended, where none is known to be the cause.
	Hung []*Result
}

// A Remark is a piece of output that may report a failure.
type Remark struct {
	By    *Result // nil for output from outside tests
	Key   uint64  // equal for the same remark in another run; 0 for one that nothing can explain
	Place string  // in the source, as "file:line", if known
	Text  string
	// Mild marks output from outside tests that has no word of trouble. It counts only against a clean run that lacks it.
	Mild bool
}

// LogSource returns who made the remark, and where.
func (r Remark) LogSource() LogSource {
	if r.By == nil {
		return LogSource{}
	}
	return LogSource{Test: r.By.Name(), Place: r.Place}
}

// Report returns what the unit shows by itself, with nothing run again.
func (u *Unit) Report() Report {
	report := Report{Results: u.Results, Errors: slices.Concat(u.Errors, u.Unrecorded)}
	if u.Ordering.Name != "" {
		report.Orderings = []Ordering{u.Ordering}
	}
	if u.Crash != nil {
		report.Errors = append(report.Errors, u.Crash.Error)
	}

	isLateTrouble := func(remark Remark) bool { return remark.By == nil && !remark.Mild }
	if i := slices.IndexFunc(u.Remarks, isLateTrouble); i >= 0 {
		report.Errors = append(report.Errors, Error{
			Scope:   u.Name,
			Message: "trouble was reported after the tests had ended",
			Detail:  u.Remarks[i].Text,
		})
	}
	return report
}
