package gotest

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
)

func TestGotestsumWords(t *testing.T) {
	chosen := choice{narrowed: true, only: []*result.Result{goTest("shop", "TestA")}}
	skipping := choice{skips: []*result.Result{goTest("shop", "TestA")}}
	for _, c := range []struct {
		command string
		env     process.Env
		choice  choice
		want    string
	}{
		{command: "gotestsum -f dots -- -v ./a", want: "gotestsum -f dots --jsonfile=F -- -v ./a"},
		{command: "go tool gotestsum ./a", want: "go tool gotestsum --jsonfile=F -- ./a"},
		{command: "gotestsum", choice: skipping, want: "gotestsum --jsonfile=F --packages=./... -- -skip=^TestA$"},
		{
			command: "gotestsum", env: process.Env{"TEST_DIRECTORY=./b"}, choice: skipping,
			want: "gotestsum --jsonfile=F --packages=./b -- -skip=^TestA$",
		},
		{command: "gotestsum --packages ./a", choice: skipping, want: "gotestsum --packages ./a --jsonfile=F -- -skip=^TestA$"},
		{
			command: "gotestsum --packages ./a -- -race ./b", choice: chosen,
			want: "gotestsum --jsonfile=F --packages=shop -- -race -run=^TestA$",
		},
	} {
		command, _ := parseGotestsum(strings.Fields(c.command))
		s := &session{args: parseArguments(command.goTestArgs), choice: c.choice}
		s.task.Env = c.env
		words, err := s.gotestsumWords(command, "F")
		if got := strings.Join(words, " "); got != c.want || err != nil {
			t.Errorf("%s: %v\n got %s\nwant %s", c.command, err, got, c.want)
		}
	}
}
