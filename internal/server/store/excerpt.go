package store

import (
	"context"
	"errors"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// WithoutPasses returns a finished part less its passes, its durations and its orderings.
// Those are nearly all of a large part, and a verdict needs few of them.
func (r Reader) WithoutPasses(ctx context.Context, p *Part) (*partfile.Part, error) {
	body, err := r.Body(ctx, p.Seq)
	if err != nil {
		return nil, err
	}
	excerpt := &body.Part
	excerpt.Head = p.Head
	excerpt.Orderings = nil

	// kept holds the position that each of the excerpt's results has in the whole part.
	var kept []int
	for _, span := range p.allSpans {
		if span.Outcome == result.Passed {
			continue
		}
		for n := span.From; n < span.To; n++ {
			position := span.Position + n - span.From
			kept = append(kept, position)
			excerpt.Results = append(excerpt.Results, partfile.Result{
				Case:     p.Catalog.Cases[n].Case,
				Outcome:  span.Outcome,
				Cached:   span.Cached,
				Apart:    span.Apart,
				Withheld: span.Withheld,
				Rule:     span.Rule,
				Detail:   body.Details[position],
			})
		}
	}

	for i := range excerpt.Executions {
		excerpt.Executions[i].Results = positionsAmongKept(excerpt.Executions[i].Results, kept)
	}
	return excerpt, r.checkStillStored(ctx, p)
}

// positionsAmongKept returns where some results of a whole part are in its excerpt. Nil means all of them, in both.
func positionsAmongKept(positions, kept []int) []int {
	if positions == nil {
		return nil
	}

	moved := []int{}
	for _, position := range positions {
		if now, isKept := slices.BinarySearch(kept, position); isKept {
			moved = append(moved, now)
		}
	}
	return moved
}

// HasLostCases reports whether some of the part's results are of cases whose names are lost, and so are not in its Spans.
func (p *Part) HasLostCases() bool {
	return !slices.Equal(p.Spans, p.allSpans)
}

// IsPruned reports whether an error says that a run reached the end of its retention while it was being read.
func IsPruned(err error) bool {
	return errors.Is(err, errPruned)
}
