package buildkite

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

// A test is one in the REST API's form.
type test struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	WebURL string `json:"web_url"`
	alias.Key
	Location string   `json:"location"`
	File     string   `json:"file_name"`
	Labels   []string `json:"labels"`
}

// uuid spreads an ID's 20 digits over a UUID of version 8, which is free in form.
func uuid(digits string) string {
	return digits[:8] + "-" + digits[8:12] + "-8000-8000-0000" + digits[12:]
}

// testID reads such a UUID, or one of our own IDs.
func testID(text string) string {
	if digits := strings.Replace(strings.Replace(text, "-8000-8000-0000", "", 1), "-", "", 1); result.IsID("t1-" + digits) {
		return "t1-" + digits
	}
	return text
}

// A listing has what it takes to show a suite's tests in reply to a call.
type listing struct {
	alias.Directory
	suite    api.InSuite
	notes    model.Annotations
	api, web string
}

func (e edge) listing(c compat.Call) (l listing, err error) {
	l.suite.Suite = c.PathValue("suite")
	name := url.PathEscape(l.suite.Suite)
	l.api = e.link(c, strings.NewReplacer("{org}", url.PathEscape(c.PathValue("org")), "{suite}", name).Replace(suites)+"/tests/")
	l.web = e.link(c, "/suites/"+name+"/tests/")
	if l.Directory, err = e.directory(c.Context(), l.suite.Suite, ""); err == nil {
		l.notes, err = e.Services.Query.Annotations(c.Context(), l.suite.Suite)
	}
	return l, err
}

func (l listing) describe(r *result.Result) model.Described {
	return l.notes.Describe(model.Named{ID: r.ID(), Scope: r.Scope})
}

func (l listing) show(r *result.Result) test {
	id := uuid(strings.TrimPrefix(r.ID(), "t1-"))
	return test{ID: id, URL: l.api + id, WebURL: l.web + r.ID(), Key: l.Keys(r)[0], Location: r.File, File: r.File, Labels: l.describe(r).Labels}
}

// once returns each test in only its first project.
func once(tests []*result.Result) []*result.Result {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(tests), func(r *result.Result) bool {
		repeated := seen[r.ID()]
		seen[r.ID()] = true
		return repeated
	})
}

// named returns the test in a call's path.
func (e edge) named(c compat.Call) (listing, *result.Result, error) {
	l, err := e.listing(c)
	id := testID(c.PathValue("id"))
	i := slices.IndexFunc(l.Tests, func(r *result.Result) bool { return r.ID() == id })
	if err != nil || i < 0 {
		return l, nil, cmp.Or(err, refusal.NotFound("the suite has no test %.60q; Buildkite's own IDs are not known here, so look it up with POST tests/find", c.PathValue("id")))
	}
	return l, l.Tests[i], nil
}

func (e edge) getTest(c compat.Call) (any, error) {
	l, r, err := e.named(c)
	if err != nil {
		return nil, err
	}
	return l.show(r), nil
}

func (e edge) findTest(c compat.Call) (any, error) {
	var key alias.Key
	l, err := e.listing(c)
	if err = cmp.Or(err, c.Decode(&key)); err != nil {
		return nil, err
	}
	found := once(l.Named(key))
	switch len(found) {
	case 0:
		return nil, refusal.NotFound("the suite has no test with the scope %.200q and the name %.200q", key.Scope, key.Name)
	case 1:
		return l.show(found[0]), nil
	}
	var ids []string
	for _, r := range found[:min(len(found), 10)] {
		ids = append(ids, fmt.Sprintf("%s in %s", l.show(r).ID, r.Scope))
	}
	return nil, refusal.Conflict("%d tests have that scope and name, so use the ID of one: %s", len(found), strings.Join(ids, ", "))
}

func (e edge) setState(state model.State) func(compat.Call) (any, error) {
	return func(c compat.Call) (any, error) {
		l, r, err := e.named(c)
		if err != nil {
			return nil, err
		}
		body := api.NewState{State: state, Terms: api.Terms{Reason: "set to " + string(state) + " through the Buildkite API"}}
		// The call has no expiry, so a protected test gets the longest that it may have.
		suite, err := e.Services.Suites.Suite(c.Context(), l.suite)
		if p := suite.Protection; p != nil && p.Days > 0 && p.Covers(r) {
			body.EndsAt = e.Services.Now().UTC().AddDate(0, 0, p.Days)
		}
		if err == nil {
			_, err = e.Services.Rules.SetState(c.Context(), api.SetStateIn{InTest: api.InTest{InSuite: l.suite, Test: r.ID()}, Body: body})
		}
		return l.show(r), err
	}
}

func (e edge) editLabels(c compat.Call) (any, error) {
	var in struct {
		Operator string   `json:"operator"`
		Labels   []string `json:"labels"`
	}
	l, r, err := e.named(c)
	if err = cmp.Or(err, c.Decode(&in)); err != nil {
		return nil, err
	}
	edit, known := map[string]api.LabelEdit{"add": {Add: in.Labels}, "remove": {Remove: in.Labels}}[in.Operator]
	if !known || len(in.Labels) > 100 {
		return nil, refusal.Invalid(`send the operator "add" or "remove", and at most 100 labels`)
	}
	labels, err := e.Services.Suites.EditLabels(c.Context(), api.LabelsIn{InTest: api.InTest{InSuite: l.suite, Test: r.ID()}, Body: edit})
	shown := l.show(r)
	shown.Labels = labels.Labels
	return shown, err
}
