package buildkite

import (
	"bytes"
	"encoding/xml"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat/alias"
)

// junitAliases returns the keys of a report's cases that do not follow from its tests, as where a
// reader has taken a file for the scope. Each goes to every test that it may mean.
func junitAliases(data []byte, results []*result.Result) (aliases []model.Alias) {
	follows := map[alias.Key]bool{}
	for _, r := range results {
		for _, key := range alias.Keys("", r) {
			follows[key] = true
		}
	}
	known := alias.Index(results)
	for _, key := range junitKeys(data) {
		if follows[key] {
			continue
		}
		follows[key] = true
		fits := slices.Concat(known[alias.Words(key.Name)], known[alias.Words(key.Scope+" "+key.Name)])
		inScope := func(r *result.Result) bool { return alias.Ends(r.Scope, key.Scope) }
		if slices.ContainsFunc(fits, inScope) {
			fits = slices.DeleteFunc(fits, func(r *result.Result) bool { return !inScope(r) })
		}
		const most = 20 // a name of more tests than this is no use for muting one
		for i := 0; i < len(fits) && len(fits) <= most; i++ {
			aliases = append(aliases, model.Alias{TestID: fits[i].ID(), Scope: key.Scope, Name: key.Name})
		}
	}
	return aliases
}

// junitKeys reads with the parser that bktec has. What that cannot read, bktec cannot mute.
func junitKeys(data []byte) (keys []alias.Key) {
	d := xml.NewDecoder(bytes.NewReader(data))
	for token, err := d.RawToken(); err == nil; token, err = d.RawToken() {
		element, _ := token.(xml.StartElement)
		if element.Name.Local != "testcase" {
			continue
		}
		var key alias.Key
		for _, a := range element.Attr {
			switch a.Name.Local {
			case "classname":
				key.Scope = a.Value
			case "name":
				key.Name = a.Value
			}
		}
		keys = append(keys, key)
	}
	return keys
}
