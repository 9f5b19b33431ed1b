package store

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// A Packed is a part as it is written. Packing takes most of the time, so it is done outside the transaction.
type Packed struct {
	// FormerIDs are those under which the part has results of tests that have been renamed.
	FormerIDs []string
	// spans say which cases it has, in the order of their numbers.
	spans []Span

	head                     partfile.Head
	outcomes, failures, body []byte
	durations                [][]byte
	// numberedBy is the row of the catalog on which the numbers in outcomes depend.
	numberedBy rowMark
}

// Pack makes a part ready to be added, and adds its new cases to the catalog.
func (s *Store) Pack(ctx context.Context, p *partfile.Part) (*Packed, error) {
	cases := make([]*result.Case, len(p.Results))
	for i := range p.Results {
		cases[i] = &p.Results[i].Case
	}
	numbered, err := s.number(ctx, p.Origin.Suite, cases)
	if err != nil {
		return nil, err
	}

	// Results are stored in the order of their cases. positions has the new place of each.
	positions := make([]int, len(p.Results))
	micros := make([]int64, len(p.Results))
	details := map[int]*partfile.Detail{}
	var spans []Span
	var failures []FailureDigest
	for position, i := range inCatalogOrder(numbered.numbers) {
		r := &p.Results[i]
		number := numbered.numbers[i]
		state := stateOf(r)

		positions[i] = position
		micros[position] = r.Micros
		spans = extendSpans(spans, number, number+1, state)
		if r.Detail != nil {
			details[position] = r.Detail
		}
		if state.FailedAnAttempt() {
			failures = append(failures, failureOf(position, r, p.Rules.Rules))
		}
	}

	body, err := pack(bodyOf(p, details, positions))
	if err != nil {
		return nil, err
	}
	packed := &Packed{
		FormerIDs:  numbered.formerIDs,
		spans:      spans,
		head:       p.Head,
		outcomes:   encodeSpans(spans),
		failures:   encodeFailures(failures),
		body:       body,
		numberedBy: numbered.row,
	}
	for block := range slices.Chunk(micros, blockSize) {
		packed.durations = append(packed.durations, encodeBlock(block))
	}
	return packed, nil
}

// inCatalogOrder returns the indexes of some numbers of cases, from the lowest number to the highest.
func inCatalogOrder(numbers []int) []int {
	order := make([]int, len(numbers))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(numbers[a]-numbers[b], a-b) })
	return order
}

// bodyOf returns what no other column has of a part. Whatever refers to a result follows it to its new position.
func bodyOf(p *partfile.Part, details map[int]*partfile.Detail, positions []int) Body {
	body := Body{Part: *p, Details: details}
	body.Head = partfile.Head{}
	body.Results = nil
	body.Owners = nil
	body.Orderings = moveOrderings(p.Orderings, positions)
	body.Executions = partfile.MoveResults(p.Executions, positions)
	return body
}

// HasCase reports whether the part has a result of the case with a number.
func (p *Packed) HasCase(number int) bool {
	after := sort.Search(len(p.spans), func(i int) bool { return p.spans[i].To > number })
	return after < len(p.spans) && p.spans[after].From <= number
}

// moveOrderings returns orderings that follow the results to their new positions.
func moveOrderings(orderings []partfile.Ordering, positions []int) []partfile.Ordering {
	moved := slices.Clone(orderings)
	for i, ordering := range orderings {
		moved[i].Order = map[string][]int{}
		for worker, order := range ordering.Order {
			for _, was := range order {
				moved[i].Order[worker] = append(moved[i].Order[worker], positions[was])
			}
		}
	}
	return moved
}
