package history

import (
	"context"
	"slices"

	"sickbay/internal/server/store"
)

// RunsWithBoth returns, for each of some pairs of IDs, the key of a trusted run that has both tests, or "".
func (x TestIndex) RunsWithBoth(ctx context.Context, pairs [][2]string) ([]string, error) {
	// The tests at 2i and 2i+1 are a pair.
	var tests [][]int
	for _, pair := range pairs {
		tests = append(tests, x.catalog.NumbersOf(pair[0]), x.catalog.NumbersOf(pair[1]))
	}
	wanted := newLifeSearch(tests).wanted

	type testInRun struct {
		run  string
		test int
	}
	runs := make([]string, len(pairs))
	seen := map[testInRun]bool{}
	for p, err := range x.reader.store.Parts(ctx, store.Query{Suite: x.suite.ID, Trusted: true, Headless: true}) {
		if err != nil {
			return nil, err
		}
		for _, c := range wanted {
			if !slices.ContainsFunc(p.Spans, func(span store.Span) bool { return span.From <= c.number && c.number < span.To }) {
				continue
			}
			if partner := c.test ^ 1; seen[testInRun{run: p.Run, test: partner}] {
				runs[c.test/2] = p.Run
			}
			seen[testInRun{run: p.Run, test: c.test}] = true
		}
	}
	return runs, nil
}
