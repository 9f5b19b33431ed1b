package rule

import (
	"slices"

	"sickbay/internal/result"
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
			errors[i].Message = x.Text(x.Name(errors[i].Message))
			errors[i].Detail = x.Text(errors[i].Detail)
		}
	}
	for _, r := range report.Results {
		for _, attempt := range r.Attempts {
			for i, path := range attempt.Attachments {
				attempt.Attachments[i] = x.Name(path)
			}
		}
	}
	x.rename(report.Results, snapshot)
}

// rename strips the names of tests, as where a secret is a parameter. A name stays if a rule spells it out.
func (x Redaction) rename(results []*result.Result, snapshot Snapshot) {
	var matches *Matches
	var named result.Builder
	for _, r := range results {
		stripped, changed := x.strippedName(r.Test)
		if !changed {
			continue
		}
		if matches == nil {
			matches = Match(slices.Concat(snapshot.Rules, snapshot.Dormant), nil)
		}
		renamed := &result.Result{Test: stripped, Project: r.Project, Tags: r.Tags}
		after := matches.candidates(renamed)
		losesRule := slices.ContainsFunc(matches.candidates(r), func(before candidate) bool {
			return !slices.ContainsFunc(after, func(c candidate) bool { return c.position == before.position })
		})
		if !losesRule {
			named.Add(renamed) // which keeps apart two tests that differed only in their secrets
			r.Test = renamed.Test
		}
	}
}

func (x Redaction) strippedName(t result.Test) (_ result.Test, changed bool) {
	holdsSecret := func(text string) bool { return x.Name(text) != text }
	if !holdsSecret(t.Params) && !slices.ContainsFunc(t.Path, holdsSecret) {
		return t, false
	}
	t.Params = x.Name(t.Params)
	t.Path = slices.Clone(t.Path)
	for i, title := range t.Path {
		t.Path[i] = x.Name(title)
	}
	return t, true
}
