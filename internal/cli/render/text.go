// Package render writes a verdict for a terminal, as JSON, and as JUnit XML.
package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"

	"al.essio.dev/pkg/shellescape"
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
}

// ruleCommand returns the command that stores a short-lived rule for a failure, if there is a server to keep it.
func (o Options) ruleCommand(r *result.Result) string {
	// A runner cannot find a test by an ID that comes from its redacted name.
	if o.Suite == "" || strings.Contains(r.String()+r.Project, redact.Mark) {
		return ""
	}
	args := []string{"sickbay", "quarantine", "create", "--suite-id", o.Suite, "--test-id", r.ID()}
	if r.Project != "" {
		args = append(args, "--project", r.Project)
	}
	return shellescape.QuoteCommand(args) + " --ends-at 24h --reason REASON"
}

// terms says who answers for a rule, and until when.
func terms(q *rule.Rule) string {
	if q.Automatic {
		return "automatic rule " + q.Source + wording.IfSo(q.OnEvidence(), ", on evidence") + wording.IfSo(q.Reason != "", ": "+q.Reason)
	}
	return wording.IfSo(q.Stored, "rule "+q.Source+", ") + fmt.Sprintf("owner %s, issue %s, expires %s", cmp.Or(q.Owner, "none"), cmp.Or(q.Issue, "none"), expiry(q))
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

// quarantineCommand returns the command that adds an entry, with what only a person can know left in capitals.
func (o Options) quarantineCommand(s rule.Selector) string {
	args := append([]string{"sickbay", "manifest", "add", s.Test, "--scope", s.Scope}, o.ManifestFlags...)
	return shellescape.QuoteCommand(args) + " --owner OWNER --issue ISSUE --reason REASON"
}

// flaky returns the tests that passed only on a retry.
func flaky(v gate.Verdict) (results []*result.Result) {
	for _, r := range v.Results {
		if r.Outcome == result.Flaky {
			results = append(results, r)
		}
	}
	return results
}
