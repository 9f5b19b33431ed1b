package buildkite

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

// flaky is a label that a test also has by its health.
const flaky = "flaky"

// listQuarantined gives all its tests at once unless it is asked for a page,
// since the vendor does not say that these lists have pages.
func (e edge) listQuarantined(state model.State) func(compat.Call) (any, error) {
	return func(c compat.Call) (any, error) {
		query := c.URL.Query()
		if err := checkQuery(query); err != nil {
			return nil, err
		}
		query.Set("state", string(state))
		return e.list(c, query, query.Has("page") || query.Has("per_page"))
	}
}

func (e edge) listFlaky(c compat.Call) (any, error) {
	query := c.URL.Query()
	if err := checkQuery(query); err != nil {
		return nil, err
	}
	query.Set("label", flaky)
	return e.list(c, query, true)
}

func (e edge) listTests(c compat.Call) (any, error) {
	query := c.URL.Query()
	if err := checkQuery(query, "state", "label", "labels", "owners"); err != nil {
		return nil, err
	}
	return e.list(c, query, true)
}

// checkQuery refuses other parameters, since a filter that was ignored would look like an answer.
func checkQuery(query url.Values, known ...string) error {
	known = append(known, "branch", "page", "per_page")
	for name := range query {
		if !slices.Contains(known, name) {
			const message = "sickbay does not take the parameter %.40q here; it takes %s"
			return refusal.Invalid(message, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// list returns the tests that a query asks for: all of them, or the page that the call names.
func (e edge) list(c compat.Call, query url.Values, paged bool) (any, error) {
	filter := listFilter{
		state:  model.State(query.Get("state")),
		labels: commas(query.Get("label") + "," + query.Get("labels")),
		owners: commas(query.Get("owners")),
	}
	if !slices.Contains([]model.State{"", model.Enabled, model.Muted, model.Skipped}, filter.state) {
		return nil, refusal.Invalid("the state is %.40q, and not enabled, muted or skipped", filter.state)
	}

	l, err := e.listing(c)
	if err != nil {
		return nil, err
	}
	if filter.states, err = e.states(c.Context(), l, query.Get("branch")); err != nil {
		return nil, err
	}
	if slices.Contains(filter.labels, flaky) {
		if filter.isFlaky, err = e.flakyIDs(c.Context(), l.suite); err != nil {
			return nil, err
		}
	}

	found := slices.DeleteFunc(withoutRepeats(l.Tests), func(r *result.Result) bool {
		test := l.describe(r)
		return !filter.admits(test.ID, test.Labels, test.Owners)
	})
	if paged {
		if found, err = e.page(c, found); err != nil {
			return nil, err
		}
	}
	shown := make([]test, len(found))
	for i, r := range found {
		shown[i] = l.show(r)
	}
	return shown, nil
}

func commas(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' })
}

// A listFilter asks for a state, for all of some labels, and for any of some owners. What is left out admits all.
type listFilter struct {
	state          model.State
	labels, owners []string
	// states and isFlaky are by ID.
	states  map[string]model.State
	isFlaky map[string]bool
}

func (f listFilter) admits(id string, labels, owners []string) bool {
	if f.state != "" && f.state != cmp.Or(f.states[id], model.Enabled) {
		return false
	}
	for _, label := range f.labels {
		hasLabel := slices.Contains(labels, label) || label == flaky && f.isFlaky[id]
		if !hasLabel {
			return false
		}
	}
	ownsTest := func(owner string) bool { return slices.Contains(owners, owner) }
	return len(f.owners) == 0 || slices.ContainsFunc(f.owners, ownsTest)
}

// states returns, by ID, the state of each test that is not enabled for a client that acts on a scope and name.
// A test has the state that its rules give it only if all that share its name have it too.
func (e edge) states(ctx context.Context, l listing, branch string) (map[string]model.State, error) {
	snapshot, err := e.Services.Ingest.Snapshot(ctx, api.SnapshotIn{InSuite: l.suite, Branch: branch})
	if err != nil {
		return nil, err
	}
	byName := map[alias.Key]model.State{}
	for _, entry := range l.Quarantined(snapshot.Grants(nil)) {
		byName[entry.Key] = model.StateOf(entry.Action)
	}

	byID := map[string]model.State{}
	for _, r := range l.Tests {
		if state, quarantined := byName[l.Keys(r)[0]]; quarantined {
			byID[r.ID()] = state
		}
	}
	return byID, nil
}

// flakyIDs returns the IDs of the tests whose health is flaky.
func (e edge) flakyIDs(ctx context.Context, suite api.InSuite) (map[string]bool, error) {
	ids := map[string]bool{}
	in := api.ListHealthIn{InSuite: suite, Status: health.Flaky, Paging: api.Paging{Limit: api.MaxPage}}
	for {
		page, err := e.Services.Query.Health(ctx, in)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			ids[item.ID] = true
		}
		if page.Next == "" {
			return ids, nil
		}
		in.Cursor = page.Next
	}
}

// page returns the page of a list that a call asks for, and links to the next.
func (e edge) page(c compat.Call, all []*result.Result) ([]*result.Result, error) {
	const largestPage = 100
	query := c.URL.Query()
	number, numberErr := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, sizeErr := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	areNumbers := numberErr == nil && sizeErr == nil
	if !areNumbers || number < 1 || size < 1 {
		return nil, refusal.Invalid("page and per_page are numbers from 1")
	}
	size = min(size, largestPage)

	pagesBefore := min(number-1, len(all)) // A huge number must not overflow.
	rest := all[min(pagesBefore*size, len(all)):]
	if len(rest) <= size {
		return rest, nil
	}
	query.Set("page", strconv.Itoa(number+1))
	c.Writer.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, e.link(c, c.URL.EscapedPath()), query.Encode()))
	return rest[:size], nil
}
