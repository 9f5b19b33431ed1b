package result

// Within one start of a runner, two titles that differ only in a generated value belong to two tests. They have the same
// lasting name, so they get ordinals, as any namesakes do. Between starts, such titles belong to the same test.

// A writtenName is a test as one start of a runner wrote it, in one project and under one label.
type writtenName struct {
	hash, project, label string
}

// KeepApart comes before Repeat or Retry, where a result is from the same start of its runner as the earlier ones.
// It gives the result an ordinal, if that is needed to keep it from joining one with other generated values.
func (b *Builder) KeepApart(r *Result) {
	if !r.HasGeneratedName() {
		return
	}
	name := writtenName{hash: r.hashAsWritten(), project: r.Project, label: r.Label}
	if ordinal, seen := b.ordinalsAsWritten[name]; seen {
		r.Ordinal = ordinal
		return
	}

	first, _ := b.probe(r.Test, r.Project, &r.Label)
	if first != notFound {
		b.takeFreeOrdinal(r, first)
	}
	if b.ordinalsAsWritten == nil {
		b.ordinalsAsWritten = map[writtenName]int32{}
	}
	b.ordinalsAsWritten[name] = r.Ordinal
}

// KeepAllApart gives ordinals to those of one start's or part's results that differ only in generated values.
// A part lacks them if it is from a release that went by titles as they are written.
func KeepAllApart(results []*Result) {
	var seen Builder
	for _, r := range results {
		if r.HasGeneratedName() {
			seen.KeepApart(r)
			seen.Repeat(&Result{Test: r.Test, Project: r.Project, Label: r.Label})
		}
	}
}

// nameAfterFailure comes before a result joins another of the same test. A rule may name one generated value,
// and must not excuse a failure under another. So the joined result has the values of the one that failed, or none if both did.
func (r *Result) nameAfterFailure(later *Result) {
	if !later.FailedAnAttempt() || r.IsWrittenLike(later.Test) {
		return
	}
	if r.FailedAnAttempt() {
		r.Test = r.Lasting()
	} else {
		r.Test = later.Test
	}
}
