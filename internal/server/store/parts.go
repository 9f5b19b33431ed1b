package store

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// A Body is all of a part but its head, spans and durations.
type Body struct {
	partfile.Part
	// Details are by position.
	Details map[int]*partfile.Detail `json:"details,omitempty"`
}

// A Packed is a part as it is written. Packing takes most of the time, so it is done outside the transaction.
type Packed struct {
	head                     partfile.Head
	outcomes, failures, body []byte
	durations                [][]byte
	// numberedBy is the row of the catalog on which the numbers in outcomes depend.
	numberedBy rowMark
}

// Pack makes a part ready to be added, and adds its new cases to the catalog.
func (s *Store) Pack(ctx context.Context, p *partfile.Part) (*Packed, error) {
	numbers, numberedBy, err := s.number(ctx, p.Origin.Suite, p.Results)
	if err != nil {
		return nil, err
	}
	order := make([]int, len(numbers))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(numbers[a]-numbers[b], a-b) })

	body := Body{Part: *p, Details: map[int]*partfile.Detail{}}
	body.Head, body.Results, body.Owners = partfile.Head{}, nil, nil
	var spans []Span
	var failures []FailureDigest
	micros, positions := make([]int64, len(order)), make([]int, len(order))
	for position, i := range order {
		r, n := &p.Results[i], numbers[i]
		micros[position], positions[i] = r.Micros, position
		if r.Detail != nil {
			body.Details[position] = r.Detail
		}
		if r.Outcome < result.Passed {
			failures = append(failures, failureOf(position, r, p.Rules.Rules))
		}
		if last := len(spans) - 1; last >= 0 && spans[last].To == n && spans[last].ResultState == stateOf(r) {
			spans[last].To++
		} else {
			spans = append(spans, Span{From: n, To: n + 1, ResultState: stateOf(r)})
		}
	}
	body.Orderings = renumber(p.Orderings, positions)
	body.Executions = partfile.MoveResults(p.Executions, positions)

	packed := &Packed{head: p.Head, outcomes: encodeSpans(spans), failures: encodeFailures(failures), numberedBy: numberedBy}
	for block := range slices.Chunk(micros, blockSize) {
		packed.durations = append(packed.durations, encodeBlock(block))
	}
	packed.body, err = pack(body)
	return packed, err
}

// renumber returns sessions whose orders follow the results to their new positions.
func renumber(sessions []partfile.Ordering, positions []int) []partfile.Ordering {
	sessions = slices.Clone(sessions)
	for i, s := range sessions {
		sessions[i].Order = map[string][]int{}
		for worker, order := range s.Order {
			for _, was := range order {
				sessions[i].Order[worker] = append(sessions[i].Order[worker], positions[was])
			}
		}
	}
	return sessions
}

// AddHead stores that a job has started, unless a part has its ID.
func (w Writer) AddHead(ctx context.Context, h partfile.Head) error {
	_, err := w.AddPart(ctx, &Packed{head: h, outcomes: []byte{}, failures: []byte{}})
	return err
}

// AddPart stores a part, in place of the head that its job started with. It reports false if the part is there already.
func (w Writer) AddPart(ctx context.Context, p *Packed) (added bool, _ error) {
	h, o := p.head, p.head.Origin
	numbersHold, err := w.hasRow(ctx, o.Suite, p.numberedBy)
	if err != nil {
		return false, err
	}
	if !numbersHold {
		return false, errRestored
	}
	seqs, err := column[int64](ctx, w.Reader, `
		INSERT INTO parts (suite, id, run, variant, branch, started_at, received_at, trusted, finished, outcomes, head, attempt, failures)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (suite, id) DO UPDATE SET
			branch = excluded.branch, started_at = excluded.started_at, received_at = excluded.received_at,
			trusted = excluded.trusted, finished = excluded.finished, outcomes = excluded.outcomes, head = excluded.head, failures = excluded.failures
		WHERE excluded.finished AND NOT parts.finished
		RETURNING seq`,
		o.Suite, h.ID, o.Run, o.Variant, o.Branch, o.Started.UnixMicro(), h.Received.UnixMicro(), h.Trusted, !h.Unfinished, p.outcomes, doc{h}, o.Attempt, p.failures)
	if err != nil || len(seqs) == 0 || h.Unfinished {
		return len(seqs) > 0, err
	}
	if _, err := w.exec(ctx, "INSERT INTO bodies (seq, data) VALUES ($1, $2)", seqs[0], p.body); err != nil {
		return false, err
	}
	return true, w.addDurations(ctx, seqs[0], p.durations)
}

// Head returns the head of a part, or nil.
func (r Reader) Head(ctx context.Context, suite, id string) (*partfile.Head, error) {
	return only(docs[partfile.Head](ctx, r, "SELECT head FROM parts WHERE suite = $1 AND id = $2", suite, id))
}

var errPruned = refusal.Unavailable("a run reached the end of its retention while it was being read; try again")

// Body returns the body of a part that is finished.
func (r Reader) Body(ctx context.Context, seq int64) (*Body, error) {
	data, err := only(column[[]byte](ctx, r, "SELECT data FROM bodies WHERE seq = $1", seq))
	if data == nil {
		return nil, cmp.Or(err, errPruned)
	}
	body := &Body{}
	return body, unpack(*data, body)
}

// Whole returns a part with all its results, which are in the order of the catalog.
func (r Reader) Whole(ctx context.Context, p *Part) (*partfile.Part, error) {
	if p.Head.Unfinished {
		// A part's version is stored in its body. A head alone means the same in every version, so it keeps the first.
		return &partfile.Part{Version: 1, Head: p.Head}, nil
	}
	body, err := r.Body(ctx, p.Seq)
	if err != nil {
		return nil, err
	}
	whole := &body.Part
	whole.Head = p.Head
	var cells []Cell
	for _, s := range p.allSpans {
		for n := s.From; n < s.To; n++ {
			whole.Results = append(whole.Results, partfile.Result{
				Case: p.Catalog.Cases[n].Case, Outcome: s.Outcome, Cached: s.Cached, Apart: s.Apart, Withheld: s.Withheld,
				Rule: s.Rule, Detail: body.Details[len(cells)],
			})
			cells = append(cells, Cell{p.Seq, len(cells)})
		}
	}
	micros, err := r.Durations(ctx, cells)
	if err != nil {
		return nil, err
	}
	for i := range micros {
		whole.Results[i].Micros = micros[i]
	}
	return whole, r.checkStillStored(ctx, p)
}

// checkStillStored fails if a part's seq is no longer its own. A restored database gives the same seq to another part.
func (r Reader) checkStillStored(ctx context.Context, p *Part) error {
	const query = "SELECT 1 FROM parts WHERE seq = $1 AND started_at = $2 AND run = $3"
	found, err := column[int](ctx, r, query, p.Seq, p.Started, p.Run)
	if err == nil && len(found) == 0 {
		return errPruned
	}
	return err
}
