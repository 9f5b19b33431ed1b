package result

import (
	"hash/maphash"
	"slices"
)

// A Builder gathers a Report in which no test and project appears twice.
// The zero value is ready to use.
type Builder struct {
	Report
	index     map[uint32]int32 // positions in Results; keyed by hash, since a name-sized key would double the memory
	namesakes map[int32]int32  // for the position of each name's first test, how many more there are
	section   int32            // position of the first result since Section
}

// Add adds the result of a test that is not any test added before. If it has
// an earlier one's name it gets the next ordinal, so that one cannot hide the other.
func (b *Builder) Add(r *Result) {
	b.add(r, int32(len(b.Results)))
}

// Repeat adds a result where equal names mean the same test. Its attempts join
// the earlier ones, and any failure stands.
func (b *Builder) Repeat(r *Result) {
	b.add(r, b.section)
}

// Retry adds a result that is known to be a retry of the one with its name, and so decides the outcome.
func (b *Builder) Retry(r *Result) {
	first := b.Find(r.Test, r.Project)
	if first == nil {
		b.Repeat(r)
		return
	}
	first.repeat(r)
	if first.Outcome == Failed && (r.Outcome == Passed || r.Outcome == Flaky) {
		first.Outcome, first.BySubtests = Flaky, false
	}
}

// Section says that the tests to come are none of those added so far, whatever their names.
func (b *Builder) Section() {
	b.section = int32(len(b.Results))
}

// Fail records an error outside tests.
func (b *Builder) Fail(scope, message, detail string) {
	b.Errors = append(b.Errors, Error{Scope: scope, Message: message, Detail: detail})
}

// Len returns the number of results and errors so far.
func (b *Builder) Len() int { return len(b.Results) + len(b.Errors) }

// Find returns the result of a test in a project, or nil.
func (b *Builder) Find(t Test, project string) *Result {
	if i, _ := b.probe(t, project); i >= 0 {
		return b.Results[i]
	}
	return nil
}

// add takes r for a repeat of a result of the same name at or after since, and for a namesake of an earlier one.
func (b *Builder) add(r *Result, since int32) {
	if b.index == nil {
		b.index, b.namesakes = map[uint32]int32{}, map[int32]int32{}
	}
	i, slot := b.probe(r.Test, r.Project)
	if first := i; first >= 0 && first < since {
		r.Ordinal = b.namesakes[first]
		if i, slot = b.probe(r.Test, r.Project); i < since {
			b.namesakes[first]++
			r.Ordinal++
			i, slot = b.probe(r.Test, r.Project)
		}
	}
	if i >= 0 {
		b.Results[i].repeat(r)
		return
	}
	b.index[slot] = int32(len(b.Results))
	if len(b.Results) == cap(b.Results) { // append's small steps would leave four times as much garbage
		b.Results = slices.Grow(b.Results, len(b.Results))
	}
	b.Results = append(b.Results, r)
}

// probe returns the position of a test's result, or else -1 and the free slot of the index where it belongs.
func (b *Builder) probe(t Test, project string) (position int32, slot uint32) {
	for slot = hash(t, project); ; slot++ {
		i, taken := b.index[slot]
		if !taken {
			return -1, slot
		}
		if r := b.Results[i]; r.Project == project && r.Equal(t) {
			return i, slot
		}
	}
}

var seed = maphash.MakeSeed()

func hash(t Test, project string) uint32 {
	const prime = 1099511628211
	sum := maphash.Comparable(seed, t.Ordinal)
	for _, s := range [...]string{t.Scope, t.Params, project} {
		sum = sum*prime ^ maphash.String(seed, s)
	}
	for _, s := range t.Path {
		sum = sum*prime ^ maphash.String(seed, s)
	}
	return uint32(sum)
}
