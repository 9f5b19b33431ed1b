package company

import (
	"fmt"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Newcomer is a test that has never flaked, and has now failed and then passed a rerun.
// The change may have brought a race in, so it takes the base commit to excuse it.
type Newcomer struct{ hearing *hearing }

// Failed returns the newcomer's result.
func (n Newcomer) Failed() *result.Result { return n.hearing.subject }

// Earlier returns the tests that ran before it in its process.
func (n Newcomer) Earlier() []*result.Result { return n.hearing.earlier }

// A BaseShowing is what an experiment on the base commit showed of a test.
type BaseShowing struct {
	Commit string
	// Record counts the runs there, under the conditions in which the test both passed and failed as it did with the change.
	Record rule.FlakeRecord
	// Doubt, if set, says why the test was not shown to flake there.
	Doubt string
}

// Admit returns the rule that makes the newcomer a known flake, or nil if the base commit does not explain its failures.
func (n Newcomer) Admit(base BaseShowing) *rule.Rule {
	failed := n.Failed()
	counts := fmt.Sprintf("it failed %d of %d runs on the base commit %.7s", base.Record.Failed, base.Record.Runs, base.Commit)
	switch {
	case base.Doubt != "":
		failed.Reruns.Doubt = base.Doubt
		return nil
	case failed.Reruns.Failed >= FailuresAllowed(base.Record):
		failed.Reruns.Doubt = counts + ", which is too seldom to explain its failures here"
		return nil
	}
	admitted := rule.ForFlakeOnBase(failed, base.Record, counts)
	n.hearing.record()
	return admitted
}
