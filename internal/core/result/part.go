package result

import (
	"fmt"
	"slices"
)

// A Part is what one job did.
type Part struct {
	Report
	// ExitCode is the runner's, or nil where it is not known.
	ExitCode *int
	// Interrupted names the signal that ended the job early, if one did.
	Interrupted string
	// Proof says how well the job can show that a quarantined failure hid nothing.
	Proof Proof
	// Unproven says why it cannot, where Proof is NoProof.
	Unproven string

	Lane Lane
	// Split is the digest of how sickbay divided the suite, if it did. All shards must have the same.
	Split string
	// MayBeEmpty marks a shard or lane, which need not get any of a suite's tests.
	MayBeEmpty bool
	// Believed marks a run that sickbay watched and did not change, and whose runner exited 0. It need not have any result.
	Believed bool
	// Recovered counts the tests that failed the runner, and passed when sickbay retried them.
	Recovered int
	// Missing names the tests that history says the job should have had, and it lacks.
	Missing []string
}

// A Lane is the share of a suite that a job runs.
type Lane string

// The two lanes make up the suite. The zero value is the whole of it.
const (
	LaneRequired   Lane = "required"   // all but the quarantined tests
	LaneQuarantine Lane = "quarantine" // only those
)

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

// Trouble returns all that went wrong, besides failed tests, in a run that sickbay made for a purpose.
func (p Part) Trouble(purpose string) (errors []Error) {
	for _, e := range p.Errors {
		errors = append(errors, Error{Scope: e.Scope, Message: "in " + purpose + ", " + e.Message, Detail: e.Detail})
	}
	if errors == nil && p.HasUnexplainedExit() {
		errors = []Error{{Message: fmt.Sprintf("in %s, the runner exited with code %d", purpose, *p.ExitCode)}}
	}
	return errors
}

// UsualFailureCode is the exit code by which most runners say that tests failed.
const UsualFailureCode = 1

// HasUnexplainedExit reports whether the command failed, and no test's failure can be why. A muted failure cannot.
func (p Part) HasUnexplainedExit() bool {
	explained := p.Proof != Muted && slices.ContainsFunc(p.Results, (*Result).Fails)
	return p.ExitCode != nil && *p.ExitCode != 0 && !explained
}

// Mass reports whether so many failures, of so many tests that ran, are an outage or a regression, and not flakiness.
func Mass(failed, ran int) bool {
	const (
		few     = 3   // so many never are
		many    = 100 // more than so many always are
		percent = 20  // in between
	)
	return failed > many || failed > few && failed*100 > ran*percent
}
