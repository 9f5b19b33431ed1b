package partfile

import (
	"slices"

	"sickbay/internal/core/result"
)

// An Execution is one start of a runner by the job's command.
type Execution struct {
	Runner string `json:"runner,omitempty"`
	Label  string `json:"label,omitempty" doc:"Tells apart executions that run the same tests under other conditions"`

	ExitCode       *int  `json:"exitCode,omitzero" doc:"Left out where only the command's own is known"`
	FailureCodes   []int `json:"failureCodes,omitempty"`
	CountsFailures bool  `json:"countsFailures,omitzero"`

	// Proof follows the part's unless it is set, so that consent to a stored part reaches its executions too.
	Proof     *result.Proof `json:"proof,omitzero" enum:"none,unconsented,reports,muted,confirmed" doc:"Left out where it is the part's"`
	Unproven  string        `json:"unproven,omitempty"`
	Recovered int           `json:"recovered,omitzero"`

	Results []int `json:"outcomes,omitzero" doc:"Its results, as positions in the part's outcomes. Left out where it has them all"`
}

// newExecutions returns the stored form of a part's executions.
// That is none if there is just one, which says no more than the part does.
func newExecutions(part result.Part, positions func() map[*result.Result]int) []Execution {
	if len(part.Executions) == 1 && repeatsCommand(part.Executions[0], part) {
		return nil
	}
	var all []Execution
	for _, execution := range part.Executions {
		stored := Execution{
			Runner:         execution.Runner,
			Label:          execution.Label,
			ExitCode:       execution.ExitCode,
			FailureCodes:   execution.FailureCodes,
			CountsFailures: execution.CountsFailures,
			Unproven:       execution.Unproven,
			Recovered:      execution.Recovered,
		}
		if execution.Proof != part.Proof {
			stored.Proof = &execution.Proof
		}
		if !slices.Equal(execution.Results, part.Results) {
			stored.Results = positionsAmong(execution.Results, positions())
		}
		all = append(all, stored)
	}
	return all
}

// repeatsCommand reports whether an execution is the one that part.AsExecution returns.
func repeatsCommand(execution result.Execution, part result.Part) bool {
	unnamed := execution.Runner == "" && execution.Label == ""
	sameExit := sameCode(execution.ExitCode, part.ExitCode) &&
		slices.Equal(execution.FailureCodes, part.FailureCodes) &&
		execution.CountsFailures == part.CountsFailures
	sameProof := execution.Proof == part.Proof && execution.Unproven == part.Unproven && execution.Recovered == part.Recovered
	return unnamed && sameExit && sameProof && slices.Equal(execution.Results, part.Results)
}

func sameCode(a, b *int) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// readExecutions returns the executions of a part whose other fields have been read.
// A part that lists none, as every part of version 1, is one execution.
func readExecutions(stored []Execution, part result.Part) []result.Execution {
	if len(stored) == 0 {
		return []result.Execution{part.AsExecution()}
	}
	var all []result.Execution
	for _, e := range stored {
		execution := result.Execution{
			Runner:         e.Runner,
			Label:          e.Label,
			Results:        part.Results,
			ExitCode:       e.ExitCode,
			FailureCodes:   e.FailureCodes,
			CountsFailures: e.CountsFailures,
			Proof:          part.Proof,
			Unproven:       e.Unproven,
			Recovered:      e.Recovered,
		}
		if e.Proof != nil {
			execution.Proof = *e.Proof
		}
		if e.Results != nil {
			execution.Results = resultsAt(e.Results, part.Results)
		}
		if e.Label != "" {
			for _, r := range execution.Results {
				r.Label = e.Label
			}
		}
		all = append(all, execution)
	}
	return all
}

// MoveResults returns executions for a part whose results have been reordered, so that the one at i is now at moved[i].
func MoveResults(executions []Execution, moved []int) []Execution {
	executions = slices.Clone(executions)
	for i := range executions {
		positions := slices.Clone(executions[i].Results) // This keeps nil, which means all, apart from empty.
		for j, was := range positions {
			positions[j] = moved[was]
		}
		slices.Sort(positions) // Their order means nothing, and sorted numbers take less room.
		executions[i].Results = positions
	}
	return executions
}
