package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// A Redaction strips secrets from what a runner said, and changes nothing that the rules make of it.
type Redaction struct {
	// Text strips a message, and Name strips a part of a test's name.
	Text, Name func(string) string
}

// Failures strips the failures of some results. Each that holds a secret first notes which of its test's guards it meets,
// since a guard is about the raw text, which is gone afterwards.
func (x Redaction) Failures(results []*result.Result, snapshot Snapshot) {
	guarded := slices.DeleteFunc(slices.Concat(snapshot.Rules, snapshot.Dormant), func(q *Rule) bool { return q.Failure == nil })
	matches := Match(guarded, nil)
	for _, r := range results {
		for _, attempt := range r.Attempts {
			for i := range attempt.Failures {
				failure := &attempt.Failures[i]
				message, detail := x.Text(failure.Message), x.Text(failure.Detail)
				if message == failure.Message && detail == failure.Detail {
					continue
				}
				for _, c := range matches.candidates(r) {
					guard := guarded[c.position].Failure
					failure.NoteGuard(guard.String(), meets(*failure, guard))
				}
				failure.Message, failure.Detail = message, detail
			}
		}
	}
}

// Rest strips all of a report but its failures. Tests may get other names, so none can be run again afterwards.
func (x Redaction) Rest(report *result.Report, snapshot Snapshot) {
	for _, errors := range [][]result.Error{report.Errors, report.Unrecorded} {
		for i := range errors {
			errors[i].Scope = x.Name(errors[i].Scope)
			errors[i].Message = x.Text(x.Name(errors[i].Message))
			errors[i].Detail = x.Text(errors[i].Detail)
		}
	}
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
