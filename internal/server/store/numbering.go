package store

import (
	"context"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// number returns the number of each result's case, and stores the cases that are new.
// The numbers are right in any database that has the row which it returns.
func (s *Store) number(ctx context.Context, suite string, results []partfile.Result) ([]int, rowMark, error) {
	ids := make([]string, len(results))
	for i := range results {
		ids[i] = results[i].Test().ID()
	}
	for {
		c, err := s.Catalog(ctx, suite)
		if err != nil {
			return nil, rowMark{}, err
		}
		numbers, fresh := c.number(results, ids)
		if len(fresh) == 0 {
			return numbers, c.last, nil
		}
		if len(c.Cases)+len(fresh) > MaxCases {
			const tooMany = "the suite would have more than %d tests; if their names change from run to run, make them stable"
			return nil, rowMark{}, refusal.Invalid(tooMany, MaxCases)
		}
		row, err := s.appendCases(ctx, suite, c, fresh)
		if err != nil {
			return nil, rowMark{}, err
		}
		if row.exists() {
			return numbers, row, nil
		}
	}
}

// number gives cases that c lacks the numbers that follow its own.
func (c Catalog) number(results []partfile.Result, ids []string) (numbers []int, fresh []result.Case) {
	numbers, freshByID := make([]int, len(results)), map[string][]int{}
	for i, id := range ids {
		w := &results[i].Case
		same := func(n int) bool {
			if n < len(c.Cases) {
				return sameCase(w, &c.Cases[n].Case)
			}
			return sameCase(w, &fresh[n-len(c.Cases)])
		}
		known := append(c.NumbersOf(id), freshByID[id]...)
		if at := slices.IndexFunc(known, same); at >= 0 {
			numbers[i] = known[at]
			continue
		}
		numbers[i] = len(c.Cases) + len(fresh)
		fresh, freshByID[id] = append(fresh, *w), append(freshByID[id], numbers[i])
	}
	return numbers, fresh
}

// sameCase compares two cases of one test.
func sameCase(a, b *result.Case) bool {
	return a.Project == b.Project && a.File == b.File && a.Style == b.Style && slices.Equal(a.Tags, b.Tags)
}

// appendCases stores the cases that follow a catalog's own, and returns their row. It returns no row if the
// database's catalog no longer ends as c does, because another upload came first or the database was restored.
func (s *Store) appendCases(ctx context.Context, suite string, c Catalog, cases []result.Case) (row rowMark, _ error) {
	data, err := pack(cases)
	if err != nil {
		return row, err
	}
	err = s.Write(ctx, func(w Writer) error {
		found, err := w.hasRow(ctx, suite, c.last)
		if err != nil || !found {
			return err
		}
		row, err = w.addRow(ctx, suite, len(c.Cases), data)
		return err
	})
	return row, err
}

// addRow stores packed cases under the number of the first. It returns no row if that number is taken.
func (w Writer) addRow(ctx context.Context, suite string, first int, data []byte) (rowMark, error) {
	stamp, err := only(column[string](ctx, w.Reader,
		"INSERT INTO catalog (suite, first, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING stamp", suite, first, data))
	if stamp == nil {
		return rowMark{}, err
	}
	return rowMark{first: first, stamp: *stamp}, nil
}
