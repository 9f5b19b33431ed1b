package result

import "slices"

// An Execution is one start of a runner by a job's command.
// The runs that sickbay makes to retry or confirm its failures are a part of it.
type Execution struct {
	// Runner is the runner's value of --runner, or "" if it is not known.
	Runner string
	// Label tells apart executions that run the same tests under other conditions, as tox's environments do.
	// A test has one result for each label. Its runs under one label are attempts of that result.
	Label string
	// Results are those of the part's results to which this execution gave an attempt.
	Results []*Result

	// ExitCode is the runner's, or nil where it is not known, as when only the command's own can be seen.
	ExitCode *int
	// FailureCodes are the exit codes, besides UsualFailureCode, by which the runner says that only tests failed.
	FailureCodes []int
	// CountsFailures marks a runner whose exit code is the number of failed tests.
	CountsFailures bool

	// Proof says how well the job can show that a quarantined failure hid nothing in this execution.
	Proof Proof
	// Unproven says why it cannot, where Proof is NoProof.
	Unproven string
	// Recovered counts the tests that failed the runner, and passed when sickbay retried them.
	Recovered int
}

// UsualFailureCode is the exit code by which most runners say that tests failed.
const UsualFailureCode = 1

// From here up, an exit code is a shell's word for a signal, or a count that was capped.
const firstSignalCode = 128

// Name returns what to call the execution in a sentence.
func (e Execution) Name() string {
	name := e.Runner
	if name == "" {
		name = "the runner"
	}
	if e.Label != "" {
		name += " in " + e.Label
	}
	return name
}

// ExitedNonzero reports whether the runner is known to have exited with a code other than 0.
func (e Execution) ExitedNonzero() bool { return e.ExitCode != nil && *e.ExitCode != 0 }

// FailedTests returns how many tests the runner counted against the run.
func (e Execution) FailedTests() int {
	failed := e.Recovered
	for _, r := range e.Results {
		if r.Fails() {
			failed++
		}
	}
	return failed
}

// MeansFailedTests reports whether an exit code is the runner's way to say that tests failed, and nothing else did.
func (e Execution) MeansFailedTests(code int) bool {
	if code == UsualFailureCode || slices.Contains(e.FailureCodes, code) {
		return true
	}
	return e.CountsFailures && code < firstSignalCode && code == e.FailedTests()
}

// Relink points executions at the results into which their own have been merged: one for each test, project and label.
func Relink(executions []Execution, merged []*Result) {
	var index Builder
	for _, r := range merged {
		index.Repeat(r)
	}
	for i := range executions {
		var linked []*Result
		seen := map[*Result]bool{} // A part is refused if one of its executions has a result twice.
		for _, r := range executions[i].Results {
			if own := index.FindLike(r); own != nil && !seen[own] {
				seen[own] = true
				linked = append(linked, own)
			}
		}
		executions[i].Results = linked
	}
}

// A Proof is a way to show that a quarantined failure hid nothing else.
type Proof uint8

const (
	// NoProof lets no failure through.
	NoProof Proof = iota
	// Unconsented means that there are only reports, and no one has agreed to go by them. It lets no failure through.
	Unconsented
	// ReportsAlone proves nothing, but the user has agreed to go by the evidence in reports and exit code.
	ReportsAlone
	// Muted means that the runner's own verdict left quarantined failures out.
	Muted
	// Confirmed means that all a quarantined failure could have hidden ran again, cleanly.
	Confirmed
)

// Excuses reports whether a failure may pass on this proof.
func (p Proof) Excuses() bool { return p != NoProof && p != Unconsented }

// OnlyReports reports whether there is nothing but reports to go by, with consent or without.
func (p Proof) OnlyReports() bool { return p == Unconsented || p == ReportsAlone }

// WithConsent returns what the proof becomes once the user agrees to go by reports alone.
func (p Proof) WithConsent() Proof {
	if p == Unconsented {
		return ReportsAlone
	}
	return p
}
