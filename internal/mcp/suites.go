package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/wire"
)

// inSuite is in the arguments of every tool that works on one suite.
type inSuite struct {
	Suite string `json:"suite,omitempty" jsonschema:"The suite's name. By default it is the repository's, or over HTTP the only one that you can read"`
}

// suite returns the suite that a call is for. The API reads an unknown one as empty, which would pass for "nothing is flaky".
func (c call) suite(in inSuite) (wire.InSuite, error) {
	name := cmp.Or(in.Suite, c.Suite)
	for p := (wire.Paging{Limit: wire.MaxPage}); ; {
		got, err := ask(c, wire.ListSuites, p)
		switch {
		case err != nil:
			return wire.InSuite{}, err
		case name == "" && len(got.Items) == 1 && plain().MatchString(got.Items[0].ID): // since it goes into commands unmarked
			return wire.InSuite{Suite: got.Items[0].ID}, nil
		case name == "":
			return wire.InSuite{}, errors.New("give a suite; list_suites shows those that you can read")
		case slices.ContainsFunc(got.Items, func(s wire.Suite) bool { return s.ID == name }):
			return wire.InSuite{Suite: name}, nil
		case got.Next == "":
			return wire.InSuite{}, fmt.Errorf("the suite %.100q has recorded nothing, or is not one that you can read; list_suites shows those that are", name)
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
	return list[wire.Suite, suite]{
		fetch: func(p wire.Paging) (wire.Page[wire.Suite], error) { return ask(c, wire.ListSuites, p) },
		show: func(p *pen, s wire.Suite) (out suite) {
			out.Default, out.States = s.ID == c.Suite, few(p, s.States, func(_ *pen, s wire.State) string { return word(s) })
			out.Untrusted.Name, out.Untrusted.DefaultBranch = p.text(s.ID, 2*wire.MaxName), p.label(s.DefaultBranch)
			return out
		},
		usual: 50, whole: `"sickbay suite list --json" prints them whole.`,
		ifEmpty: `No suite that you can read has recorded anything. "sickbay run" and "sickbay record" record results.`,
	}.page(in)
}
