package rule

import "sickbay/internal/core/result"

// A Redaction strips secrets from what a runner said, and changes nothing that the rules make of it.
type Redaction struct {
	// Text strips the secrets from a message.
	Text func(string) string
	// Name strips the secrets from a part of a test's name.
	Name func(string) string
}

// Failures strips the failures of some results, in place.
func (x Redaction) Failures(results []*result.Result, snapshot Snapshot) {
	var guarded []*Rule
	for _, rule := range snapshot.allRules() {
		if rule.Failure != nil {
			guarded = append(guarded, rule)
		}
	}
	index := newRuleIndex(guarded)

	for _, r := range results {
		for _, attempt := range r.Attempts {
			for i := range attempt.Failures {
				x.stripFailure(&attempt.Failures[i], r, &index)
			}
		}
	}
}

// stripFailure strips one failure of a result. A guard is about the raw text, which is gone afterwards.
// So a failure that holds a secret first notes which of its test's guards it matches.
func (x Redaction) stripFailure(failure *result.Failure, r *result.Result, guarded *ruleIndex) {
	message := x.Text(failure.Message)
	detail := x.Text(failure.Detail)
	if message == failure.Message && detail == failure.Detail {
		return
	}

	for _, c := range guarded.candidates(r) {
		guard := guarded.rules[c.position].Failure
		failure.NoteGuard(guard.String(), matchesGuard(*failure, guard))
	}
	failure.Message = message
	failure.Detail = detail
}

// AllButFailures strips all of a report but its failures, in place.
// Tests may get other names, so none of them can be run again afterwards.
func (x Redaction) AllButFailures(report *result.Report, snapshot Snapshot) {
	x.stripErrors(report.Errors)
	x.stripErrors(report.Unrecorded)

	for i, ordering := range report.Orderings {
		report.Orderings[i].Name = x.Name(ordering.Name)
	}
	for _, r := range report.Results {
		for _, attempt := range r.Attempts {
			for i, path := range attempt.Attachments {
				attempt.Attachments[i] = x.Name(path)
			}
		}
	}
	rename(report.Results, x.Name, snapshot)
}

// stripErrors strips the errors that happened outside tests. Their messages may quote the names of tests.
func (x Redaction) stripErrors(errors []result.Error) {
	for i := range errors {
		errors[i].Scope = x.Name(errors[i].Scope)
		errors[i].Message = x.Text(x.Name(errors[i].Message))
		errors[i].Detail = x.Text(errors[i].Detail)
	}
}
