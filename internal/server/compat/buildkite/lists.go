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

// checkQuery refuses other parameters, since a filter that was ignored would look like an answer.
func checkQuery(query url.Values, known ...string) error {
	known = append(known, "branch", "page", "per_page")
	for name := range query {
		if !slices.Contains(known, name) {
			return refusal.Invalid("sickbay does not take the parameter %.40q here; it takes %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// states returns those that are not enabled, by ID, for a client that acts on a test's scope and name.
func (e edge) states(ctx context.Context, l listing, branch string) (map[string]model.State, error) {
	snapshot, err := e.Services.Ingest.Snapshot(ctx, api.SnapshotIn{InSuite: l.suite, Branch: branch})
	safe, states := map[alias.Key]model.State{}, map[string]model.State{}
	for _, entry := range l.Quarantined(snapshot.Grants(nil)) {
		safe[entry.Key] = model.StateOf(entry.Action)
	}
	for _, r := range l.Tests {
		if state, ok := safe[l.Keys(r)[0]]; ok {
			states[r.ID()] = state
		}
	}
	return states, err
}

// listQuarantined gives all its tests at once unless it is asked for a page, since the vendor does not say that these lists have pages.
func (e edge) listQuarantined(state model.State) func(compat.Call) (any, error) {
	return func(c compat.Call) (any, error) {
		query := c.URL.Query()
		err := checkQuery(query)
		query.Set("state", string(state))
		if err != nil {
			return nil, err
		}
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

// flaky is a label that a test also has by its health.
const flaky = "flaky"

func commas(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' })
}

func (e edge) list(c compat.Call, query url.Values, paged bool) (any, error) {
	state, labels, owners := model.State(query.Get("state")), commas(query.Get("label")+","+query.Get("labels")), commas(query.Get("owners"))
	if !slices.Contains([]model.State{"", model.Enabled, model.Muted, model.Skipped}, state) {
		return nil, refusal.Invalid("the state is %.40q, and not enabled, muted or skipped", state)
	}
	l, err := e.listing(c)
	if err != nil {
		return nil, err
	}
	states, err := e.states(c.Context(), l, query.Get("branch"))
	var flakes map[string]bool
	if err == nil && slices.Contains(labels, flaky) {
		flakes, err = e.flakes(c.Context(), l.suite)
	}
	found := slices.DeleteFunc(once(l.Tests), func(r *result.Result) bool {
		d := l.describe(r)
		lacks := func(label string) bool { return !slices.Contains(d.Labels, label) && (label != flaky || !flakes[d.ID]) }
		owns := func(owner string) bool { return slices.Contains(d.Owners, owner) }
		return state != "" && cmp.Or(states[d.ID], model.Enabled) != state || slices.ContainsFunc(labels, lacks) || len(owners) > 0 && !slices.ContainsFunc(owners, owns)
	})
	if err == nil && paged {
		found, err = e.page(c, found)
	}
	shown := make([]test, len(found))
	for i, r := range found {
		shown[i] = l.show(r)
	}
	return shown, err
}

func (e edge) flakes(ctx context.Context, suite api.InSuite) (map[string]bool, error) {
	ids := map[string]bool{}
	for in := (api.ListHealthIn{InSuite: suite, Status: health.Flaky, Paging: api.Paging{Limit: api.MaxPage}}); ; {
		page, err := e.Services.Query.Health(ctx, in)
		for _, h := range page.Items {
			ids[h.ID] = true
		}
		if in.Cursor = page.Next; err != nil || in.Cursor == "" {
			return ids, err
		}
	}
}

// page returns the one that a call asks for, and links to the next.
func (e edge) page(c compat.Call, all []*result.Result) ([]*result.Result, error) {
	query := c.URL.Query()
	number, numberErr := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, err := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	if cmp.Or(numberErr, err) != nil || number < 1 || size < 1 {
		return nil, refusal.Invalid("page and per_page are numbers from 1")
	}
	size = min(size, 100)
	if all = all[min(min(number-1, len(all))*size, len(all)):]; len(all) > size {
		query.Set("page", strconv.Itoa(number+1))
		c.Writer.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, e.link(c, c.URL.EscapedPath()), query.Encode()))
	}
	return all[:min(size, len(all))], nil
}
