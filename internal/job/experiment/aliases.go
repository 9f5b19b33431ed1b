package experiment

import (
	"slices"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

// aliases holds the tests that have been seen to have a secret in their names, by alias. Several may share one.
//
// A test's alias is its name without secrets, and for nearly every test that is just its name. Notes and the history know
// only aliases, and a runner knows only names, so a lab translates between them.
type aliases map[aliasKey][]triage.Ref

type aliasKey struct{ id, project string }

// keyOf returns the key of an alias. It leaves out the numbers by which a job tells apart the tests that share an alias.
func keyOf(r triage.Ref) aliasKey {
	r = renamed(r, redact.Unnumbered)
	return aliasKey{id: r.Result().ID(), project: r.Project}
}

// aliasOf returns a test as notes and the history know it.
func (l *Lab) aliasOf(r triage.Ref) triage.Ref { return renamed(r, l.secrets.inName) }

// renamed returns a copy of a test, with each part of its name passed through rename.
func renamed(r triage.Ref, rename func(string) string) triage.Ref {
	r.Scope = rename(r.Scope)
	r.Project = rename(r.Project)
	r.Params = rename(r.Params)
	r.Path = slices.Clone(r.Path)
	for i, title := range r.Path {
		r.Path[i] = rename(title)
	}
	return r
}

func (l *Lab) aliasesOf(refs []triage.Ref) []triage.Ref {
	var all []triage.Ref
	for _, r := range refs {
		all = append(all, l.aliasOf(r))
	}
	return all
}

// subjectAlias returns the subject as notes and the history know it.
func (l *Lab) subjectAlias() triage.Ref { return l.aliasOf(triage.RefTo(l.subject)) }

// subjectID returns the ID by which the history knows the subject.
func (l *Lab) subjectID() string { return l.subjectAlias().Result().ID() }

// learnAliases remembers which of some results have a secret in their names, so that testsBehind can find them.
func (l *Lab) learnAliases(results []*result.Result) {
	for _, r := range results {
		test := triage.RefTo(r)
		alias := l.aliasOf(test)
		if alias.Is(test) {
			continue
		}
		if l.aliases == nil {
			l.aliases = aliases{}
		}

		key := keyOf(alias)
		isKnown := slices.ContainsFunc(l.aliases[key], test.Is)
		if !isKnown {
			l.aliases[key] = append(l.aliases[key], test)
		}
	}
}

// testsBehind returns the tests that some aliases stand for, as their runner names them.
func (l *Lab) testsBehind(refs []triage.Ref) []*result.Result {
	var tests []*result.Result
	added := map[aliasKey]bool{}
	for _, ref := range refs {
		key := keyOf(ref)
		behind, hasSecret := l.aliases[key]
		if !hasSecret {
			tests = append(tests, ref.Result())
			continue
		}

		// An alias brings all the tests that share it, so it must do so only once.
		if added[key] {
			continue
		}
		added[key] = true
		for _, test := range behind {
			tests = append(tests, test.Result())
		}
	}
	return tests
}

// fittingEitherName returns the tests that a selector names, or else those whose aliases it names.
func (l *Lab) fittingEitherName(which rule.Selector, results []*result.Result) []*result.Result {
	fits := fitting(which, results)
	if len(fits) > 0 {
		return fits
	}
	for _, qualified := range rule.WithPackages(which, results) {
		fits = append(fits, fitting(qualified, results)...)
	}
	which.Test = redact.Unnumbered(which.Test)
	which.Scope = redact.Unnumbered(which.Scope)
	for _, r := range results {
		test := triage.RefTo(r)
		alias := l.aliasOf(test)
		if !alias.Is(test) && len(fitting(which, []*result.Result{alias.Result()})) > 0 {
			fits = append(fits, asSubject(r.Test, r))
		}
	}
	return fits
}
