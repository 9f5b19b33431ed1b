// Package filter is a small language of conditions on named fields, such as
// `testRun.outcome = fail and not run.branch in (main, release)`. It does no I/O.
//
// A filter can be tried on a subject of which only some facts are known, so that a
// caller can rule out a whole run, or a whole test, before it reads the rest.
package filter

import "slices"

// A FactSet says what is known of a subject. It is a set of bits, whose meanings the caller chooses.
type FactSet uint

// A Truth is an answer from the facts that are known.
type Truth uint8

// In this order, "and" is the least of two answers and "or" the greatest.
const (
	No Truth = iota
	Maybe
	Yes
)

// A Field is something of a T that a filter can name. It has one of Text, List and Number.
type Field[T any] struct {
	Name  string
	Needs FactSet

	Text func(T) string
	// A condition on a List holds if it does for any item.
	List func(T) []string
	// Words, if set, are all the values that can be written, and the texts that they stand for.
	Words map[string]string
	// Canonical, if set, returns the text that a written value stands for.
	Canonical func(string) string

	Number func(T) int64
	// Parse reads a value of a Number.
	Parse func(string) (int64, error)
}

// A Filter tries a subject.
type Filter[T any] func(subject T, known FactSet) Truth

// not turns Yes into No and No into Yes. Maybe stays.
func not[T any](f Filter[T]) Filter[T] {
	return func(subject T, known FactSet) Truth { return Yes - f(subject, known) }
}

// all joins filters with "and". With none, it admits everything.
func all[T any](filters []Filter[T]) Filter[T] {
	return func(subject T, known FactSet) Truth {
		answer := Yes
		for _, f := range filters {
			answer = min(answer, f(subject, known))
			if answer == No {
				break
			}
		}
		return answer
	}
}

// either joins filters with "or", by De Morgan's law.
func either[T any](filters []Filter[T]) Filter[T] {
	for i := range filters {
		filters[i] = not(filters[i])
	}
	return not(all(filters))
}

// condition returns a filter that answers Maybe until the facts that the field needs are known.
func (f Field[T]) condition(holds func(T) bool) Filter[T] {
	return func(subject T, known FactSet) Truth {
		switch {
		case f.Needs&^known != 0:
			return Maybe
		case holds(subject):
			return Yes
		}
		return No
	}
}

func (f Field[T]) textCondition(holds func(string) bool) Filter[T] {
	if f.List != nil {
		return f.condition(func(subject T) bool { return slices.ContainsFunc(f.List(subject), holds) })
	}
	return f.condition(func(subject T) bool { return holds(f.Text(subject)) })
}
