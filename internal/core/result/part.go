package result

import (
	"fmt"
	"slices"
)

// A Part is what one job did: one command, and the runners that it started.
//
// An exit code and a proof come at two levels, and the gate judges both. Those of an execution are about
// one runner. Those of the part are about the command, whose later steps a failure may have kept from running.
type Part struct {
	Report
	// Executions has one entry for each start of a runner. A result that none of them claims is the command's alone.
	Executions []Execution

	// ExitCode is the command's, or nil where it is not known.
	ExitCode *int
	// Interrupted names the signal that ended the job early, if one did.
	Interrupted string
	// Proof says how well the job can show that a quarantined failure hid nothing in the command.
	Proof Proof
	// Unproven says why it cannot, where Proof is NoProof.
	Unproven string
	// Recovered counts the tests that failed the command, and passed when sickbay retried them.
	Recovered int

	Lane Lane
	// Split is the digest of how sickbay divided the suite, if it did. All shards must have the same.
	Split string
	// MayBeEmpty marks a shard or lane, which need not get any of a suite's tests.
	MayBeEmpty bool
	// Believed marks a run that sickbay watched and did not change, and whose runner exited 0. It need not have any result.
	Believed bool
	// Missing names the tests that history says the job should have had, and it lacks.
	Missing []string
	// Absences are the other tests that it lacks, for a reason that the job could see, such as their deletion.
	Absences []Absence
}

// A Lane is the share of a suite that a job runs.
type Lane string

// The two lanes make up the suite. The zero value is the whole of it.
const (
	LaneRequired   Lane = "required"   // all but the quarantined tests
	LaneQuarantine Lane = "quarantine" // only those
)

// AsExecution returns the whole command as one execution, which has every result and names no runner.
func (p Part) AsExecution() Execution {
	return Execution{
		Results:        p.Results,
		ExitCode:       p.ExitCode,
		FailureCodes:   p.FailureCodes,
		CountsFailures: p.CountsFailures,
		Proof:          p.Proof,
		Unproven:       p.Unproven,
		Recovered:      p.Recovered,
	}
}

// WithProof returns the part with one proof for its command and for each of its executions.
func (p Part) WithProof(proof Proof) Part {
	p.Proof = proof
	p.Executions = slices.Clone(p.Executions)
	for i := range p.Executions {
		p.Executions[i].Proof = proof
	}
	return p
}

// HasUnexplainedExit reports whether the command failed, and no test's failure can be why. A muted failure cannot.
func (p Part) HasUnexplainedExit() bool {
	explained := p.Proof != Muted && slices.ContainsFunc(p.Results, (*Result).Fails)
	return p.AsExecution().ExitedNonzero() && !explained
}

// Trouble returns all that went wrong, besides failed tests, in a run that sickbay made for a purpose.
func (p Part) Trouble(purpose string) []Error {
	if len(p.Errors) == 0 && p.HasUnexplainedExit() {
		return []Error{{Message: fmt.Sprintf("in %s, the runner exited with code %d", purpose, *p.ExitCode)}}
	}
	var trouble []Error
	for _, e := range p.Errors {
		e.Message = "in " + purpose + ", " + e.Message
		trouble = append(trouble, e)
	}
	return trouble
}

// Mass reports whether so many failures, of so many tests that ran, are an outage or a regression, and not flakiness.
func Mass(failed, ran int) bool {
	const (
		few     = 3   // So many failures never are.
		many    = 100 // More than so many always are.
		percent = 20  // In between, more than this share of the tests are.
	)
	if failed <= few {
		return false
	}
	return failed > many || failed*100 > ran*percent
}

// An Absence names a test that an earlier run had, and that a job rightly did not run.
type Absence struct {
	TestID  string `json:"testId"`
	Project string `json:"project,omitempty"`
}
