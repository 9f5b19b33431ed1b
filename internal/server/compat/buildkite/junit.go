package buildkite

import (
	"bytes"
	"encoding/xml"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat/alias"
)

// maxTestsOfKey is the most tests that one key is stored for. A name of more tests than this is no use for muting one.
const maxTestsOfKey = 20

// junitAliases returns the keys of a report's cases that do not follow from its tests, as where a
// reader has taken a file for the scope. Each key goes to every test that it may mean.
func junitAliases(data []byte, results []*result.Result) []model.Alias {
	accountedFor := map[alias.Key]bool{}
	for _, r := range results {
		for _, key := range alias.Keys("", r) {
			accountedFor[key] = true
		}
	}

	known := alias.Index(results)
	var aliases []model.Alias
	for _, key := range junitKeys(data) {
		if accountedFor[key] {
			continue
		}
		accountedFor[key] = true

		tests := testsMeantBy(key, known)
		if len(tests) > maxTestsOfKey {
			continue
		}
		for _, test := range tests {
			aliases = append(aliases, model.Alias{TestID: test.ID(), Scope: key.Scope, Name: key.Name})
		}
	}
	return aliases
}

// testsMeantBy returns the tests that a case's key may mean: those of its name, with or without its scope in front.
// If the key's scope is the scope of some of them, it means only those.
func testsMeantBy(key alias.Key, known alias.Known) []*result.Result {
	named := slices.Concat(known[alias.Words(key.Name)], known[alias.Words(key.Scope+" "+key.Name)])

	var inScope []*result.Result
	for _, test := range named {
		if alias.Ends(test.Scope, key.Scope) {
			inScope = append(inScope, test)
		}
	}
	if len(inScope) > 0 {
		return inScope
	}
	return named
}

// junitKeys returns the key of each case in a report, up to any error.
// It reads with the parser that bktec has, since what that cannot read, bktec cannot mute.
func junitKeys(data []byte) []alias.Key {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var keys []alias.Key
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return keys
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "testcase" {
			keys = append(keys, keyOfCase(element))
		}
	}
}

func keyOfCase(element xml.StartElement) alias.Key {
	var key alias.Key
	for _, attribute := range element.Attr {
		switch attribute.Name.Local {
		case "classname":
			key.Scope = attribute.Value
		case "name":
			key.Name = attribute.Value
		}
	}
	return key
}
