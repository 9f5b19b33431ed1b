package result

import (
	"hash/maphash"
	"slices"
)

// A Builder gathers a Report in which no test appears twice in one project and under one label.
// The zero value is ready to use.
type Builder struct {
	Report

	// index holds positions in Results. It is keyed by hash, since a name-sized key would double the memory.
	index map[uint32]int32
	// namesakes says, for the position of each name's first test, how many more tests have that name.
	namesakes map[int32]int32
	// section is the position of the first result that was added after the last call of Section.
	section int32
	// ordinalsAsWritten holds the ordinals that KeepApart has given in this section.
	ordinalsAsWritten map[writtenName]int32
}

// notFound is the position of a test that has no result yet. It is below every other.
const notFound = -1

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
	first := b.FindLike(r)
	if first == nil {
		b.Repeat(r)
		return
	}
	first.repeat(r)
	retryPassed := r.Outcome == Passed || r.Outcome == Flaky
	if first.Outcome == Failed && retryPassed {
		first.Outcome = Flaky
		first.BySubtests = false
	}
}

// Section says that the tests to come are none of those added so far, whatever their names.
func (b *Builder) Section() {
	b.section = int32(len(b.Results))
	b.ordinalsAsWritten = nil
}

// Fail records an error outside tests.
func (b *Builder) Fail(scope, message, detail string) {
	b.Errors = append(b.Errors, Error{Scope: scope, Message: message, Detail: detail})
}

// Len returns the number of results and errors so far.
func (b *Builder) Len() int { return len(b.Results) + len(b.Errors) }

// Find returns the first result of a test in a project, under any label, or nil.
func (b *Builder) Find(t Test, project string) *Result {
	position, _ := b.probe(t, project, nil)
	return b.at(position)
}

// FindLike returns the result that has another's test, project and label, or nil.
func (b *Builder) FindLike(other *Result) *Result {
	position, _ := b.probe(other.Test, other.Project, &other.Label)
	return b.at(position)
}

func (b *Builder) at(position int32) *Result {
	if position == notFound {
		return nil
	}
	return b.Results[position]
}

// add takes r for a repeat of a result of the same name at or after since, and for a namesake of an earlier one.
func (b *Builder) add(r *Result, since int32) {
	if b.index == nil {
		b.index = map[uint32]int32{}
		b.namesakes = map[int32]int32{}
	}

	position, slot := b.probe(r.Test, r.Project, &r.Label)
	if position != notFound && position < since {
		position, slot = b.numberNamesake(r, position, since)
	}
	if position != notFound {
		b.Results[position].nameAfterFailure(r)
		b.Results[position].repeat(r)
		return
	}

	b.index[slot] = int32(len(b.Results))
	if len(b.Results) == cap(b.Results) { // The small steps of append would leave four times as much garbage.
		b.Results = slices.Grow(b.Results, len(b.Results))
	}
	b.Results = append(b.Results, r)
}

// numberNamesake gives an ordinal to a result that has the name of the one at first, and probes for it under that ordinal.
// It is the ordinal of the name's latest test if that is at or after since, and else the next one.
func (b *Builder) numberNamesake(r *Result, first, since int32) (position int32, slot uint32) {
	r.Ordinal = b.namesakes[first]
	position, slot = b.probe(r.Test, r.Project, &r.Label)
	if position >= since {
		return position, slot
	}
	return notFound, b.takeFreeOrdinal(r, first)
}

// takeFreeOrdinal gives a result the next ordinal that no namesake of the one at first has, and returns its slot in the index.
func (b *Builder) takeFreeOrdinal(r *Result, first int32) (slot uint32) {
	for {
		b.namesakes[first]++
		r.Ordinal = b.namesakes[first]
		if position, slot := b.probe(r.Test, r.Project, &r.Label); position == notFound {
			return slot
		}
	}
}

// probe returns the position of a test's result, or else notFound and the free slot of the index where it belongs.
// With no label given, any will do.
func (b *Builder) probe(t Test, project string, label *string) (position int32, slot uint32) {
	for slot = hash(t, project); ; slot++ {
		position, taken := b.index[slot]
		if !taken {
			return notFound, slot
		}
		r := b.Results[position]
		hasLabel := label == nil || r.Label == *label
		if hasLabel && r.Project == project && r.Equal(t) {
			return position, slot
		}
	}
}

var hashSeed = maphash.MakeSeed()

func hash(t Test, project string) uint32 {
	const prime = 1099511628211 // This is FNV's, and makes the order of the fields count.
	sum := maphash.Comparable(hashSeed, t.Ordinal)
	for _, field := range [...]string{t.Scope, LastingText(t.Params), project} {
		sum = sum*prime ^ maphash.String(hashSeed, field)
	}
	for _, title := range t.Path {
		sum = sum*prime ^ maphash.String(hashSeed, LastingText(title))
	}
	return uint32(sum)
}
