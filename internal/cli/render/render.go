// Package render writes what commands show. It writes a verdict for a terminal, as JSON, as JUnit XML, as Markdown and as
// GitHub's annotations; the API's lists as tables; and the results of experiments as text.
//
// Names and messages come from reports, which anyone can write. So all text passes through wording.Line or wording.Code,
// after which it cannot steer a terminal, give CI a command, or mention anyone.
package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
)

// Options say how a verdict is shown.
type Options struct {
	Color bool
	// ManifestFlags are the flags that another command needs to find the same manifest.
	ManifestFlags []string
	// Suite is set where a server keeps rules, which take effect at once.
	Suite string
	// Observed means that the verdict decides nothing, and only says what quarantine would have done.
	Observed bool
	// Trust is what the history made of the run. It is nil if the run was not stored.
	Trust *result.TrustStatus
}

// excusedFailure is how an excused failure is worded wherever a reviewer sees it.
const excusedFailure = "quarantined test failed, merge exception active"

// proofSentences say why the failures that a verdict excuses hid nothing.
var proofSentences = map[result.Proof]string{
	result.Muted:     "Muted inside the runner, whose own verdict covers all the rest.",
	result.Confirmed: "Confirmed: all that these failures could have hidden ran again, cleanly.",
	result.ReportsAlone: "Excused on reports alone, by consent. " +
		"They cannot show a run that stopped early or a failure that they leave out.",
}

// letsThrough reports whether a verdict really lets its quarantined failures through: it passes, and it decides.
func (o Options) letsThrough(v gate.Verdict) bool {
	return v.Decision == gate.Pass && !o.Observed
}

// restsOnProof reports whether a verdict has excused a failure, and so has a proof to name.
func (o Options) restsOnProof(v gate.Verdict) bool {
	return o.letsThrough(v) && v.Excused() > 0
}

// countsLine says how many tests had each outcome.
func (o Options) countsLine(v gate.Verdict) string {
	c := v.Counts
	text := fmt.Sprintf("%s: %d passed, %d failed", wording.Count(c.Tests, "test", "tests"), c.Passed, c.Failed)
	if c.Quarantined > 0 {
		text += fmt.Sprintf(" (%d quarantined)", c.Quarantined)
	}
	if c.Flaky > 0 {
		text += fmt.Sprintf(", %d flaky", c.Flaky)
	}
	if c.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	if v.Lane != "" {
		text += fmt.Sprintf(", in the %s lane", v.Lane)
	}
	if v.Decision == gate.Block && !o.Observed { // the end of a log is what people read
		text += ". Blocked."
	}
	return text
}

// whatWouldHaveHappened says what would have become of a run that was only observed.
func whatWouldHaveHappened(v gate.Verdict) string {
	switch {
	case v.Decision != gate.Pass:
		return "It would have blocked, for " + countReasons(v)
	case v.Excused() > 0:
		failures := wording.Count(v.Excused(), "failure", "failures")
		return "Quarantine would have excused " + failures + ", given proof that nothing was hidden"
	}
	return "It would have passed"
}

func countReasons(v gate.Verdict) string {
	return wording.Count(len(v.Reasons), "reason", "reasons")
}

// ruleTerms says who answers for a rule, and until when.
func ruleTerms(q *rule.Rule) string {
	if q.Inherited != nil {
		return fmt.Sprintf("inherited, and excused until %s: %s", expiry(q), q.Reason)
	}
	if q.Source == rule.SourceBaseCommit {
		return "a flake without the change too: " + q.Reason
	}
	if q.Automatic {
		text := "automatic rule " + q.Source
		if q.OnEvidence() {
			text += ", on evidence"
		}
		if q.Reason != "" {
			text += ": " + q.Reason
		}
		return text
	}

	text := fmt.Sprintf("owner %s, issue %s, expires %s", cmp.Or(q.Owner, "none"), cmp.Or(q.Issue, "none"), expiry(q))
	if q.Variant != "" {
		text += ", only" + rule.InVariants(q.Variant)
	}
	if q.Stored {
		return "rule " + q.Source + ", " + text
	}
	return text
}

// expiry returns the day on which a manifest's entry ends, or the time at which a stored rule does.
func expiry(q *rule.Rule) string {
	switch {
	case q.Expires.IsZero():
		return "never"
	case q.Stored:
		return q.Expires.UTC().Format(time.RFC3339)
	}
	return q.Expires.Format(time.DateOnly)
}

// flakyResults returns the tests that passed only on a retry. One that needed a rerun is listed with its rule instead.
func flakyResults(v gate.Verdict) []*result.Result {
	var flaky []*result.Result
	for _, r := range v.Results {
		if r.Outcome == result.Flaky && r.Reruns == nil {
			flaky = append(flaky, r)
		}
	}
	return flaky
}

// nameInProject returns a result's name and scope, and its project and label if it has them.
func nameInProject(r *result.Result) string {
	return r.String() + r.Where()
}

// joinFailures returns a text of each failure, with a blank line between them.
func joinFailures(failures []result.Failure, textOf func(result.Failure) string) string {
	var texts []string
	for _, f := range failures {
		texts = append(texts, textOf(f))
	}
	return strings.Join(texts, "\n\n")
}
