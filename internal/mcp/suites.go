package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// inSuite is in the arguments of every tool that works on one suite.
type inSuite struct {
	Suite string `json:"suite,omitempty" jsonschema:"The suite's name. By default it is the repository's, or over HTTP the only one that you can read"`
}

// suite returns the suite that a call is for. The API reads an unknown one as empty, which would pass for "nothing is flaky".
func (c call) suite(in inSuite) (api.InSuite, error) {
	name := cmp.Or(in.Suite, c.Suite)
	for p := (api.Paging{Limit: api.MaxPage}); ; {
		got, err := ask(c, api.ListSuites, p)
		switch {
		case err != nil:
			return api.InSuite{}, err
		case name == "" && len(got.Items) == 1 && plain().MatchString(got.Items[0].ID): // since it goes into commands unmarked
			return api.InSuite{Suite: got.Items[0].ID}, nil
		case name == "":
			return api.InSuite{}, errors.New("give a suite; list_suites shows those that you can read")
		case slices.ContainsFunc(got.Items, func(s api.Suite) bool { return s.ID == name }):
			return api.InSuite{Suite: name}, nil
		case got.Next == "":
			return api.InSuite{}, fmt.Errorf("the suite %.100q has recorded nothing, or is not one that you can read; list_suites shows those that are", name)
		}
		p.Cursor = got.Next
	}
}

type suite struct {
	Default   bool     `json:"default,omitzero" jsonschema:"It is the repository's"`
	States    []string `json:"states" jsonschema:"Those that stored rules may give its tests"`
	Untrusted struct {
		Name          string `json:"name"`
		DefaultBranch string `json:"defaultBranch,omitempty"`
	} `json:"untrusted"`
}

func listSuites(c call, in paging) (page[suite], error) {
	return list[api.Suite, suite]{
		fetch: func(p api.Paging) (api.Page[api.Suite], error) { return ask(c, api.ListSuites, p) },
		show: func(p *pen, s api.Suite) (out suite) {
			out.Default, out.States = s.ID == c.Suite, few(p, s.States, func(_ *pen, s model.State) string { return word(s) })
			out.Untrusted.Name, out.Untrusted.DefaultBranch = p.text(s.ID, 2*refusal.MaxName), p.label(s.DefaultBranch)
			return out
		},
		usual: 50, whole: `"sickbay suite list --json" prints them whole.`,
		ifEmpty: `No suite that you can read has recorded anything. "sickbay run" and "sickbay record" record results.`,
	}.page(in)
}
