package taskcache

import (
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// KeepOut gives a part an error if it would pass only through sickbay's doing, inside a task whose success will be cached.
// Every command that makes a part calls it, once it has all the part's rules.
func KeepOut(part *result.Part, snapshot rule.Snapshot, in checkout.Repo, env process.Env) {
	// Where there are only reports, sickbay has done nothing unless it excuses a failure.
	excusesNothing := part.Proof.OnlyReports() && part.AsExecution().FailedTests() == 0
	if part.Believed || excusesNothing {
		return
	}

	refusal, cached := Enclosing(in, env)
	if cached && gate.Judge(*part, snapshot).Decision == gate.Pass {
		part.Errors = append(part.Errors, refusal)
	}
}
