package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/query/filter"
	"sickbay/internal/server/store"
)

// Results returns a page of the results that a filter admits.
func (s Service) Results(ctx context.Context, in api.ListResultsIn) (page api.Page[api.Sample], _ error) {
	notes, err := s.Annotations(ctx, in.Suite)
	if err = cmp.Or(err, refusal.CheckName("a branch", in.Branch)); err != nil {
		return page, err
	}
	admits, err := filter.Parse(in.Where, fields(notes, s.now()))
	if err != nil {
		return page, refusal.Invalid("%v", err)
	}
	find := search{store: s.store, admits: admits, want: in.Size(), batch: min(in.Size(), largestBatch)}
	q := store.Query{Suite: in.Suite, Branch: in.Branch, Since: in.Since, Until: in.Until}
	if in.Cursor != "" {
		q.Before = &store.Mark{}
		if _, err := fmt.Sscanf(in.Cursor, "%d.%d.%d", &q.Before.Started, &find.after.Part, &find.after.Position); err != nil {
			return page, refusal.ErrCursor
		}
		q.Before.Seq = find.after.Part + 1
	}
	for p, err := range s.store.Parts(ctx, q) {
		if err == nil {
			err = find.inPart(ctx, p)
		}
		if err != nil || find.page.Next != "" {
			return find.page, err
		}
	}
	err = find.settle(ctx)
	return find.page, err
}

// A search rules out what it can by part, by case and by span, and reads durations and details only for what is left.
type search struct {
	store  *store.Store
	admits filter.Filter[*subject]
	want   int
	after  store.Cell

	// possible holds the numbers, below tried, of the cases that the filter may admit.
	possible []int
	tried    int

	pending []subject
	batch   int
	body    *store.Body
	bodyOf  int64

	page api.Page[api.Sample]
}

const largestBatch = 4096

func (f *search) inPart(ctx context.Context, p *store.Part) error {
	s := &subject{part: p}
	if f.admits(s, ofRun) == filter.No {
		return nil
	}
	for ; f.tried < len(p.Catalog.Cases); f.tried++ {
		if s.test = &p.Catalog.Cases[f.tried]; f.admits(s, ofTest) != filter.No {
			f.possible = append(f.possible, f.tried)
		}
	}
	for i := range p.Spans {
		if err := f.inSpan(ctx, s, &p.Spans[i]); err != nil || f.page.Next != "" {
			return err
		}
	}
	return nil
}

func (f *search) inSpan(ctx context.Context, s *subject, span *store.Span) error {
	known := ofRun | ofState
	if s.state = &span.ResultState; !span.Detailed {
		known |= ofDetail
	}
	i, _ := slices.BinarySearch(f.possible, span.From)
	if i == len(f.possible) || f.possible[i] >= span.To || f.admits(s, known) == filter.No {
		return nil
	}
	for ; i < len(f.possible) && f.possible[i] < span.To && f.page.Next == ""; i++ {
		s.test, s.cell = &s.part.Catalog.Cases[f.possible[i]], store.Cell{Part: s.part.Seq, Position: span.Position + f.possible[i] - span.From}
		if s.cell.Part == f.after.Part && s.cell.Position <= f.after.Position || f.admits(s, known|ofTest) == filter.No {
			continue
		}
		if f.pending = append(f.pending, *s); len(f.pending) >= f.batch {
			if err := f.settle(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle reads the rest of the pending results, and adds those that the filter admits, until the page is full.
func (f *search) settle(ctx context.Context) error {
	cells := make([]store.Cell, len(f.pending))
	for i := range f.pending {
		cells[i] = f.pending[i].cell
	}
	micros, err := f.store.Durations(ctx, cells)
	for i := 0; i < len(f.pending) && err == nil && f.page.Next == ""; i++ {
		s := &f.pending[i]
		if s.micros = micros[i]; s.state.Detailed && f.admits(s, ^ofDetail) != filter.No {
			err = f.readDetail(ctx, s)
		}
		if f.admits(s, ^filter.Facts(0)) != filter.Yes {
			continue
		}
		if f.page.Items = append(f.page.Items, s.sample()); len(f.page.Items) == f.want {
			f.page.Next = fmt.Sprintf("%d.%d.%d", s.part.Started, s.cell.Part, s.cell.Position)
		}
	}
	f.pending, f.batch = f.pending[:0], min(2*f.batch, largestBatch)
	return err
}

func (f *search) readDetail(ctx context.Context, s *subject) (err error) {
	if f.bodyOf != s.cell.Part {
		if f.body, err = f.store.Body(ctx, s.cell.Part); err != nil {
			return err
		}
		f.bodyOf = s.cell.Part
	}
	s.detail = f.body.Details[s.cell.Position]
	return nil
}

func (s *subject) sample() api.Sample {
	h, test := &s.part.Head, s.test.Named()
	sample := api.Sample{
		Suite: h.Origin.Suite, TestID: test.ID, Name: test.Name, Scope: test.Scope, Project: s.test.Project,
		Outcome: s.state.Outcome, Micros: s.micros, Cached: s.state.Cached, Apart: s.state.Apart, Rule: s.state.Rule,
		Time: h.Origin.Started, Run: h.Origin.Run, Part: h.ID, Variant: h.Origin.Variant,
		Branch: h.Origin.Branch, Commit: h.Origin.Commit, URL: h.Origin.URL, Trusted: h.Trusted, InCI: h.Origin.Platform != "",
	}
	if s.detail != nil {
		sample.Attempts = s.detail.Attempts
	}
	return sample
}
