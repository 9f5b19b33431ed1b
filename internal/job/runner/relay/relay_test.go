package relay_test

import (
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

func TestAnInstructionKeepsItsGuards(t *testing.T) {
	rules := []*rule.Rule{
		{Selector: rule.Selector{Test: "TestAdds", Scope: "cart"}, Action: rule.Mute, Failure: regexp.MustCompile("timed? out")},
		{Selector: rule.Selector{Tag: "@slow"}, Evidence: &rule.Evidence{Signatures: []string{"s"}, NeedsPass: true}},
	}
	terms := runner.FollowUpTerms{Snapshot: rule.Snapshot{Rules: rules}, Retries: 2}
	sent := relay.Instruction{Root: "/shop", Run: &runner.RunRequest{Rules: rules, Others: runner.Hold, Terms: terms}}
	folder := t.TempDir()
	if err := sent.Write(folder); err != nil {
		t.Fatal(err)
	}
	if got, err := relay.ReadInstruction(folder); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v and %v, want %+v", got.Run, err, sent.Run)
	}
}

func TestAStartHasDiedUntilItSaysOtherwise(t *testing.T) {
	folder := t.TempDir()
	replyFile, err := relay.Announce(folder, "go", "py312")
	if err != nil {
		t.Fatal(err)
	}
	read := func() relay.Reply {
		paths, _ := filepath.Glob(filepath.Join(folder, "*"+relay.Ending))
		if len(paths) != 1 {
			t.Fatalf("the replies are %q", paths)
		}
		reply, err := relay.ReadReply(paths[0])
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	if got := read(); len(got.Part.Errors) != 1 || got.Label != "py312" {
		t.Errorf("before it is filled, the file has %+v", got)
	}

	r := &result.Result{Test: result.Test{Path: []string{"TestAdds"}, Style: result.StyleGo}, Outcome: result.Flaky, SelfSkipped: true}
	sent := relay.Reply{Runner: "go", Part: result.Part{ExitCode: new(0), Proof: result.Confirmed}}
	sent.Part.Results = []*result.Result{r}
	sent.Part.Orderings = []result.Ordering{{Seed: "7", Order: map[string][]*result.Result{"": {r}}}}
	if err := replyFile.Fill(sent); err != nil {
		t.Fatal(err)
	}
	got := read()
	if !reflect.DeepEqual(got, sent) {
		t.Fatalf("got %+v, want %+v", got, sent)
	}
	if got.Part.Orderings[0].Order[""][0] != got.Part.Results[0] {
		t.Error("the order names a copy of the result")
	}
}
