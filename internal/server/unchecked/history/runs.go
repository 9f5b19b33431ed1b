package history

import (
	"context"
	"iter"
	"maps"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/server/store"
)

// LookBack is how many runs are looked at for one that will do.
const LookBack = 200

// A Run is the stored parts of one key and variant, sorted by whether they count. Its verdict is in its Build.
type Run struct {
	Key, Variant string
	// Branch and Commit are those of its first part.
	Branch, Commit string
	// Deciding and Replaced are oldest first. A re-run has replaced the latter.
	Deciding, Replaced []*store.Part

	// hasGaps means that the deciding parts are not the whole run.
	hasGaps bool
	// onlyQuarantineLane means that none of them is outside that lane.
	onlyQuarantineLane bool
}

// Complete reports whether all of the suite's shards were delivered.
func (r *Run) Complete() bool {
	return !r.hasGaps && !r.onlyQuarantineLane
}

// CasesOf yields the number of the case of each of some parts' results.
func CasesOf(parts ...*store.Part) iter.Seq2[*store.Part, int] {
	return func(yield func(*store.Part, int) bool) {
		for _, p := range parts {
			for _, span := range p.Spans {
				for n := span.From; n < span.To; n++ {
					if !yield(p, n) {
						return
					}
				}
			}
		}
	}
}

// headEvidence returns what the heads alone say of some parts.
func headEvidence(parts []*store.Part) []*gate.RecordedPart {
	evidence := make([]*gate.RecordedPart, len(parts))
	for i, p := range parts {
		evidence[i] = p.Head.Evidence()
	}
	return evidence
}

// rerunEvidence returns as much of one run's parts as the gate needs to tell which of them are re-runs.
func rerunEvidence(parts []*store.Part) []*gate.RecordedPart {
	evidence := headEvidence(parts)
	if !gate.ComparesTests(evidence) {
		return evidence
	}

	for i, p := range parts {
		for _, span := range p.Spans {
			for n := span.From; n < span.To; n++ {
				r := p.Catalog.Cases[n].With(span.Outcome)
				r.Withheld = span.Withheld
				evidence[i].Results = append(evidence[i].Results, r)
			}
		}
	}
	return evidence
}

// assembleRun puts together the parts of one run, which are oldest first.
func assembleRun(parts []*store.Part) *Run {
	evidence := rerunEvidence(parts)
	deciding, replaced := gate.SplitOffReplaced(evidence)

	first := parts[0].Head.Origin
	run := &Run{
		Key:                first.Run,
		Variant:            first.Variant,
		Branch:             first.Branch,
		Commit:             first.Commit,
		hasGaps:            len(gate.Gaps(deciding)) > 0,
		onlyQuarantineLane: gate.OnlyQuarantineLane(deciding),
	}
	for i, p := range parts {
		// Both lists keep the order of the parts.
		if len(replaced) > 0 && replaced[0] == evidence[i] {
			replaced = replaced[1:]
			run.Replaced = append(run.Replaced, p)
		} else {
			run.Deciding = append(run.Deciding, p)
		}
	}
	return run
}

// assembleRuns sorts the parts of one key, which are oldest first, into runs. Those are in the order of their variants.
func assembleRuns(parts []*store.Part) []*Run {
	byVariant := map[string][]*store.Part{}
	for _, p := range parts {
		byVariant[p.Variant] = append(byVariant[p.Variant], p)
	}

	var runs []*Run
	for _, variant := range slices.Sorted(maps.Keys(byVariant)) {
		runs = append(runs, assembleRun(byVariant[variant]))
	}
	return runs
}

// partsOf returns the parts of a key, oldest first: those of one variant, or else of all.
func (r Reader) partsOf(ctx context.Context, suite, key string, variant *string) ([]*store.Part, error) {
	return oldestFirst(r.store.Parts(ctx, store.Query{Suite: suite, Run: key, Variant: variant}))
}

// oldestFirst collects the parts that a query yields.
func oldestFirst(newestFirst iter.Seq2[*store.Part, error]) ([]*store.Part, error) {
	var parts []*store.Part
	for p, err := range newestFirst {
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	slices.Reverse(parts)
	return parts, nil
}

// RunsOf returns the runs of a key: that of one variant, or else of all.
func (r Reader) RunsOf(ctx context.Context, suite, key string, variant *string) ([]*Run, error) {
	parts, err := r.partsOf(ctx, suite, key, variant)
	if err != nil {
		return nil, err
	}
	return assembleRuns(parts), nil
}

// EachRun yields the runs whose first part a query picks, newest first.
func (r Reader) EachRun(ctx context.Context, query store.Query) iter.Seq2[*Run, error] {
	query.Openers = true
	return func(yield func(*Run, error) bool) {
		for opener, err := range r.store.Parts(ctx, query) {
			if err != nil {
				yield(nil, err)
				return
			}

			found, err := r.RunsOf(ctx, query.Suite, opener.Run, &opener.Variant)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(found) > 0 && !yield(found[0], nil) {
				return
			}
		}
	}
}
