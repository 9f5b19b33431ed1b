package access

import (
	"reflect"
	"testing"

	"sickbay/internal/core/model"
)

func TestHoldersAreOfOneSuiteOrOfAll(t *testing.T) {
	tokens := []model.Token{
		{ID: "everywhere"},
		{ID: "elsewhere", Rights: model.Rights{Suites: []string{"blog"}}},
		{ID: "here too", Rights: model.Rights{Suites: []string{"blog", "shop"}}},
	}
	members := []model.Member{{Who: "everywhere"}, {Who: "elsewhere", Suite: "blog"}, {Who: "here", Suite: "shop"}}

	want := Holders{Tokens: []model.Token{tokens[2], tokens[0]}, Members: []model.Member{members[0], members[2]}}
	if got := holdersIn("shop", tokens, members); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
