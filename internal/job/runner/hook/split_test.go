package hook

import (
	"strings"
	"testing"

	"sickbay/internal/core/shard"
)

func TestAHookThatSplitsWronglyBlocks(t *testing.T) {
	for events, blocks := range map[string]bool{
		`{"event": "split", "units": ["c", "b", "a"], "mine": ["c", "a"]}`: false,
		`{"event": "split", "units": ["c", "b", "a"], "mine": ["a"]}`:      true,
		`{"event": "session", "sharded": true}`:                            false,
		`{"event": "session"}`:                                             true,
	} {
		s := readEvents(strings.NewReader(`{"event": "attempt", "path": ["adds"]}`+"\n"+events+"\n"+`{"event": "end"}`+"\n"), Hook{Name: "jest"}, false)
		if checkSplit(shard.Split{Plan: shard.Blank(2), Index: 1}, []*start{s}); (s.Errors != nil) != blocks {
			t.Errorf("%s: got the errors %v", events, s.Errors)
		}
	}
}
