package health

import (
	"iter"
	"slices"
)

// An Incident is one failure of a test, in its place in a log.
type Incident struct {
	FailedTest
	Run *Run

	// signatureIDs holds the ID of each of the failure's signatures.
	signatureIDs []string
	// These are the groups of runs that Run belongs to.
	build, commit, line *runGroup
	positionInLine      int
}

// Before yields the test's earlier executions on the same branch and variant, nearest first,
// and whether each was a hard failure.
func (in *Incident) Before() iter.Seq2[*Run, bool] {
	return executions(in.Test, slices.Backward(in.line.runs[:in.positionInLine]))
}

// After yields the test's later executions on the same branch and variant, nearest first,
// and whether each was a hard failure.
func (in *Incident) After() iter.Seq2[*Run, bool] {
	return executions(in.Test, slices.All(in.line.runs[in.positionInLine+1:]))
}

// InBuild counts the test's executions in all jobs and legs of the CI run, and the hard failures among them.
func (in *Incident) InBuild() (ran, hard int) {
	for _, run := range in.build.runs {
		if run.Ran(in.Test) {
			ran += 1 + run.countFurtherLegs(in.Test)
		}
		hard += run.countHardFailures(in.Test)
	}
	return ran, hard
}

// PassOnCommit returns the first run in which the test passed on the same commit and variant, or nil if there is none.
func (in *Incident) PassOnCommit() *Run {
	for _, run := range in.commit.runs {
		passed := run.Ran(in.Test) && !run.failedHard.has(in.Test)
		if passed && in.isRepeatedBy(run) {
			return run
		}
	}
	return nil
}

// isRepeatedBy reports whether another run of the test can be taken to include the leg in which the test failed.
//
// The legs of one variant cannot be told apart, so the other run must have at least as many of them, and
// all the labels. A re-run may have fewer, since it is an execution of its own only if it replaced each leg that failed.
func (in *Incident) isRepeatedBy(other *Run) bool {
	isWholeRerun := other.Build == in.Run.Build && other.Started.After(in.Run.Started) && !other.CutShort
	hasAsManyLegs := other.countFurtherLegs(in.Test) >= in.Run.countFurtherLegs(in.Test)
	return isWholeRerun || hasAsManyLegs && other.hasLabelsOf(in.Run)
}
