package rule

import (
	"fmt"

	"sickbay/internal/core/result"
)

// SourceInherited is the source of every rule that excuses an inherited failure. Such a rule lasts for one job, and no
// history stores it.
const SourceInherited = "inherited"

// An Inheritance is a guard that excuses only the failures which a test already has at the base commit.
type Inheritance struct {
	Signatures []string `json:"signatures" doc:"The IDs of the signatures of those failures"`
	Label      string   `json:"label,omitempty" doc:"That of the executions in which it has them"`
	LastGood   string   `json:"lastGood" doc:"The last commit whose trusted runs did not have the test broken"`
	FirstBad   string   `json:"firstBad" doc:"The first commit whose trusted runs did"`
}

// OnlyExcusesFailures reports whether the rule is about some failures of a test, and does not quarantine the test itself.
// Such a test stays in the required lane, and the rule does not apply when it passes.
func (q *Rule) OnlyExcusesFailures() bool {
	return q.OnEvidence() || q.Inherited != nil
}

// objection says why a failure is not the inherited one, or returns "" if it is.
func (i *Inheritance) objection(r *result.Result) string {
	switch {
	case r.Label != i.Label:
		return fmt.Sprintf("it is broken there under the label %q", i.Label)
	case !Known(i.Signatures, r.Signatures()):
		return "it fails in another way there"
	default:
		return ""
	}
}
