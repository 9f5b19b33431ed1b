package other

import (
	"strings"
	"testing"
)

func TestChainIn(t *testing.T) {
	for command, want := range map[string]bool{
		"make|test":                        true,
		"sh|-c|jest && mocha":              true,
		"bash|-ec|jest; mocha":             true,
		"bash|-c|set -e\njest\nmocha":      true,
		"sh|-c|cd web; jest && mocha":      true,
		"sh|-c|jest; mocha":                false,
		"sh|-c|mkdir -p out && cd a && go": false,
		"npx|jest|-t|this && that":         false,
	} {
		if got := chainIn(strings.Split(command, "|")) != nil; got != want {
			t.Errorf("%q: chain = %t, want %t", command, got, want)
		}
	}
}
