package store

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math"
	"time"

	"sickbay/internal/core/partfile"
)

// A Part is a stored one, without its body and durations.
type Part struct {
	Mark
	Run, Variant string
	Attempt      int
	Head         partfile.Head
	// Spans and Failures are shared with other readers. Failures are in order, and are read only if the query asks.
	Spans    []Span
	Failures []FailureDigest
	// Catalog has all the cases of the spans.
	Catalog Catalog
	// allSpans has the results of lost cases too, which Spans leaves out.
	allSpans []Span
}

// A Mark is a part's place in time.
type Mark struct{ Started, Seq int64 }

// Time returns when the part started.
func (m Mark) Time() time.Time { return time.UnixMicro(m.Started).UTC() }

// A Query picks parts of a suite. A field that is left out picks all.
type Query struct {
	Suite, ID, Run, Branch string
	Variant                *string
	Since, Until           time.Time
	ReceivedBy             time.Time
	Trusted, Untrusted     bool
	// Branchless picks only parts that name no branch.
	Branchless bool
	// Openers picks only the first part of each run.
	Openers bool
	// Before picks only what is older than a part.
	Before *Mark
	// Headless saves reading the heads.
	Headless     bool
	WithFailures bool
	// Expected is about how many the caller will take before it stops, if it knows.
	Expected int
}

func (q Query) sql(limit int) (query string, args []any) {
	head, failures := "head", "NULL"
	if q.WithFailures {
		failures = "failures"
	}
	if q.Headless {
		head = "''"
	}
	// The catalog's last stamp is read with the parts, so that both are of the same database, whenever it is restored.
	const lastStamp = "COALESCE((SELECT stamp FROM catalog WHERE suite = $1 ORDER BY first DESC LIMIT 1), '')"
	query = "SELECT started_at, seq, run, variant, attempt, outcomes, " + failures + ", " + head + ", " + lastStamp +
		" FROM parts WHERE suite = $1"
	args = []any{q.Suite}
	and := func(given bool, condition string, value any) {
		if given {
			args = append(args, value)
			query += fmt.Sprintf(" AND %s $%d", condition, len(args))
		}
	}
	and(q.ID != "", "id =", q.ID)
	and(q.Run != "", "run =", q.Run)
	and(q.Branch != "" || q.Branchless, "branch =", q.Branch)
	and(q.Variant != nil, "variant =", q.Variant)
	and(q.Trusted, "trusted =", true)
	and(q.Untrusted, "trusted =", false)
	and(!q.Since.IsZero(), "started_at >=", q.Since.UnixMicro())
	and(!q.ReceivedBy.IsZero(), "received_at + 0 <=", q.ReceivedBy.UnixMicro())
	if q.Openers {
		query += ` AND NOT EXISTS (SELECT 1 FROM parts earlier WHERE earlier.suite = parts.suite AND earlier.run = parts.run
			AND earlier.variant = parts.variant AND (earlier.started_at + 0, earlier.seq) < (parts.started_at, parts.seq))`
	}
	before := Mark{math.MaxInt64, math.MaxInt64}
	if q.Before != nil {
		before = *q.Before
	} else if !q.Until.IsZero() {
		before.Started = q.Until.UnixMicro()
	}
	// "+ 0" keeps a planner from walking a whole index by time where another finds the few rows at once.
	started := "started_at"
	if q.ID != "" || q.Run != "" {
		started += " + 0"
	}
	args = append(args, before.Started, before.Seq)
	return fmt.Sprintf("%s AND (%s, seq) < ($%d, $%d) ORDER BY %[2]s DESC, seq DESC LIMIT %[5]d", query, started, len(args)-1, len(args), limit), args
}

// Parts yields the parts that a query picks, newest first. It holds no connection while it yields.
func (s *Store) Parts(ctx context.Context, q Query) iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		for limit := max(q.Expected, 8); ; limit = min(8*limit, 2048) { // most callers stop early
			parts, err := s.someParts(ctx, q, limit)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, p := range parts {
				if !yield(p, nil) {
					return
				}
			}
			if len(parts) < limit {
				return
			}
			q.Before = &parts[limit-1].Mark
		}
	}
}

func (s *Store) someParts(ctx context.Context, q Query, limit int) (parts []*Part, _ error) {
	var row Part
	var spans, failures, head sql.RawBytes
	var lastStamp string
	query, args := q.sql(limit)
	columns := []any{&row.Started, &row.Seq, &row.Run, &row.Variant, &row.Attempt, &spans, &failures, &head, &lastStamp}
	err := s.each(ctx, query, args, columns, func() error {
		parts = append(parts, new(row))
		return s.caches.readColumns(parts[len(parts)-1], head, spans, failures)
	})
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	catalog, err := s.catalogUpTo(ctx, q.Suite, lastStamp)
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		if !within(p.Spans, catalog) {
			return nil, errDamaged
		}
		p.Catalog = catalog
		p.allSpans = p.Spans
		p.Spans = catalog.withoutLost(p.Spans)
	}
	return parts, nil
}

func within(spans []Span, c Catalog) bool {
	for i := range spans {
		if spans[i].To > len(c.Cases) {
			return false
		}
	}
	return true
}

// Heads returns the heads of one run's parts.
func (r Reader) Heads(ctx context.Context, suite, run, variant string) ([]partfile.Head, error) {
	return docs[partfile.Head](ctx, r, "SELECT head FROM parts WHERE suite = $1 AND run = $2 AND variant = $3", suite, run, variant)
}

// PartIDs returns those of a suite's parts, in the order in which they were stored.
func (r Reader) PartIDs(ctx context.Context, suite string) ([]string, error) {
	return column[string](ctx, r, "SELECT id FROM parts WHERE suite = $1 ORDER BY seq", suite)
}

// Places returns the branches and the variants that have parts, those with the latest first, and at most 100 of each.
func (r Reader) Places(ctx context.Context, suite string) (branches, variants []string, _ error) {
	const query = "SELECT %s FROM parts WHERE suite = $1 AND %[1]s <> '' GROUP BY %[1]s ORDER BY MAX(seq) DESC LIMIT 100"
	branches, err := column[string](ctx, r, fmt.Sprintf(query, "branch"), suite)
	if err == nil {
		variants, err = column[string](ctx, r, fmt.Sprintf(query, "variant"), suite)
	}
	return branches, variants, err
}

// readColumns gives a part its decoded columns. Its head stays empty if that was not asked for.
func (c *caches) readColumns(p *Part, head, spans, failures []byte) (err error) {
	if p.Spans, err = c.spans.get(spans); err != nil {
		return err
	}
	if p.Failures, err = c.failures.get(failures); err != nil {
		return err
	}
	decoded, err := c.heads.get(head)
	if err != nil {
		return err
	}
	if decoded != nil {
		p.Head = *decoded
	}
	return nil
}
