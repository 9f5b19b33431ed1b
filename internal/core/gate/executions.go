package gate

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
)

// The command and each of its executions answer for themselves. An exit code is accounted for only by
// the failures of its own execution, and an excused failure needs proof from all that it ran within.

// judgeExitCodes blocks on each exit code, of the command or of an execution, that its own failed tests do not account for.
func (v *Verdict) judgeExitCodes(part result.Part) {
	if v.has(KindInterrupted, KindOutside, KindNoTests) {
		return // That reason explains any exit code.
	}
	blocking := v.blockingFailures()
	v.judgeExitCode("the command", commandWithoutMuted(part, blocking), blocking)
	commandBlocked := v.has(KindExitCode)
	for _, execution := range part.Executions {
		// A command usually exits with its runner's code, and one reason is enough for both.
		alreadyTold := commandBlocked && execution.ExitCode != nil && *execution.ExitCode == *part.ExitCode
		if !alreadyTold {
			v.judgeExitCode(execution.Name(), execution, blocking)
		}
	}
}

// commandWithoutMuted returns a part's command, less the excused failures that only muted executions have.
// Those reached no runner's exit code, and so cannot account for the command's.
func commandWithoutMuted(part result.Part, blocking map[*result.Result]bool) result.Execution {
	command := part.AsExecution()
	if command.Proof == result.Muted || !command.ExitedNonzero() {
		return command // In a muted command, judgeExitCode lets no excused failure account for anything.
	}

	onlyMuted := map[*result.Result]bool{}
	for _, execution := range part.Executions {
		for _, r := range execution.Results {
			if !r.Fails() || blocking[r] {
				continue
			}
			mutedSoFar, seen := onlyMuted[r]
			onlyMuted[r] = execution.Proof == result.Muted && (mutedSoFar || !seen)
		}
	}
	command.Results = slices.DeleteFunc(slices.Clone(command.Results), func(r *result.Result) bool { return onlyMuted[r] })
	return command
}

func (v *Verdict) judgeExitCode(name string, execution result.Execution, blocking map[*result.Result]bool) {
	if !execution.ExitedNonzero() {
		return
	}
	code := *execution.ExitCode
	accountedFor := execution.FailedTests() > 0
	if execution.Proof == result.Muted {
		// A muted failure is kept out of the exit code, so only one that blocks can account for it.
		accountedFor = slices.ContainsFunc(execution.Results, func(r *result.Result) bool { return blocking[r] })
	}

	switch {
	case !accountedFor:
		reason := v.block(KindExitCode, "%s exited with code %d, and no test's failure accounts for that", name, code)
		reason.Advice = "Look in its output for a cause outside the tests, " +
			"such as a later step, a coverage threshold or a teardown."
	case !execution.MeansFailedTests(code):
		reason := v.block(KindExitCode, "%s exited with code %d, which is not known to mean only that tests failed",
			name, code)
		reason.Advice = fmt.Sprintf("If this runner does mean only that by it, pass --failure-code %d.", code)
	}
}

// blockingFailures returns the failed tests that no rule excuses.
func (v *Verdict) blockingFailures() map[*result.Result]bool {
	blocking := map[*result.Result]bool{}
	for _, reason := range v.Reasons {
		if reason.Kind == KindFailure {
			blocking[reason.Result] = true
		}
	}
	return blocking
}

// twoWaysOn is the advice where there are only reports.
const twoWaysOn = `Reports cannot show a run that stopped early. ` +
	`Either run the tests under "sickbay run", which can prove it, ` +
	`or consent to go by reports alone with --trust-reports (or SICKBAY_TRUST_REPORTS=1).`

// judgeProofs takes back the excuses, if they are all that stands and nothing backs them.
// If they are backed, it gives the verdict the weakest proof that any of them rests on.
func (v *Verdict) judgeProofs(part result.Part) {
	if len(v.Reasons) > 0 {
		return
	}
	// From here on, every failure is an excused one.
	if command := part.AsExecution(); lacksProof(command) {
		v.blockUnproven(command, "")
		return
	}
	for _, execution := range part.Executions {
		if lacksProof(execution) {
			v.blockUnproven(execution, " under "+execution.Name())
		}
	}
	if len(v.Reasons) == 0 {
		v.Proof = weakestProof(part)
	}
}

// weakestProof returns the weakest among the proofs of a part's command and of its executions that have a failure.
func weakestProof(part result.Part) result.Proof {
	var proofs []result.Proof
	for _, execution := range part.Executions {
		if slices.ContainsFunc(execution.Results, (*result.Result).Fails) {
			proofs = append(proofs, execution.Proof)
		}
	}
	// A muted command only says that its runners kept their failures from it. Their own proofs say how.
	if part.Proof != result.Muted || len(proofs) == 0 {
		proofs = append(proofs, part.Proof)
	}
	return slices.Min(proofs)
}

func lacksProof(execution result.Execution) bool {
	return !execution.Proof.Excuses() && execution.FailedTests() > 0
}

func (v *Verdict) blockUnproven(execution result.Execution, where string) {
	reason := v.block(KindUnproven, "a quarantined test failed%s, and nothing shows that it hid no other failure", where)
	reason.Advice = execution.Unproven
	if execution.Proof == result.Unconsented {
		reason.Advice += twoWaysOn
	}
	v.Counts.Quarantined = 0
}
