package triage

import (
	"maps"
	"slices"

	"sickbay/internal/core/result"
)

// Company is the tests that ran around the subject, in order.
type Company struct {
	// Earlier ran before the subject, on its worker.
	Earlier []Ref `json:"earlier,omitempty"`
	// Beside ran on other workers.
	Beside []Ref `json:"beside,omitempty"`
	// Later ran after the subject, on its worker.
	Later []Ref `json:"later,omitempty"`
}

// CompanyOf finds the first ordering in which the subject ran, and returns the tests that ran around it there, and
// that ordering. Each of those tests can be left out by itself: none is part of another, or of the subject.
func CompanyOf(subject *result.Result, orderings []result.Ordering) (Company, result.Ordering) {
	for _, ordering := range orderings {
		if company, found := companyIn(ordering, subject); found {
			return company, ordering
		}
	}
	return Company{}, result.Ordering{}
}

// companyIn returns the tests that ran around the subject in one ordering, and whether the subject ran there.
// If several workers ran the subject, the first counts as its own.
func companyIn(ordering result.Ordering, subject *result.Result) (company Company, found bool) {
	isSubject := func(r *result.Result) bool {
		return r.Project == subject.Project && r.Within(subject.Test) // A method may run only as its parameter sets.
	}

	for _, worker := range slices.Sorted(maps.Keys(ordering.Order)) {
		order := ordering.Order[worker]
		position := slices.IndexFunc(order, isSubject)
		if position < 0 || found {
			company.Beside = append(company.Beside, separableTests(order, subject)...)
			continue
		}
		company.Earlier = separableTests(order[:position], subject)
		company.Later = separableTests(order[position:], subject)
		found = true
	}
	return company, found
}

// separableTests returns, once each, the tests among some results that ran and that a trial can leave out singly.
func separableTests(results []*result.Result, subject *result.Result) []Ref {
	var tests []Ref
	var seen result.Builder
	for _, r := range results {
		if r.Outcome == result.Skipped || !IsSeparable(r, subject) {
			continue
		}
		if seen.Find(r.Test, r.Project) != nil {
			continue
		}
		test := RefTo(r)
		tests = append(tests, test)
		seen.Repeat(test.Result())
	}
	return tests
}

// IsSeparable reports whether a trial of the subject can leave a test out by itself. The subject's own parents and
// subtests always run with it. A Go subtest comes and goes with its parent, unless that parent holds the subject too.
func IsSeparable(test, subject *result.Result) bool {
	parent, hasParent := test.Parent()
	goesWithParent := hasParent && test.Style == result.StyleGo && !subject.Within(parent)
	goesWithSubject := test.Project == subject.Project && (test.Within(subject.Test) || subject.Within(test.Test))
	return !goesWithParent && !goesWithSubject
}
