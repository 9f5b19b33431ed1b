package cli

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// helpListing returns the headings of "sickbay --help" that have commands, and the commands under each.
func helpListing(t *testing.T) (headings []string, commands map[string][]string) {
	t.Helper()
	var out strings.Builder
	if exit := Main(t.Context(), []string{"--help"}, System{Stdout: &out, Stderr: &out, Now: time.Now}); exit != ExitPass {
		t.Fatalf("--help exited %d:\n%s", exit, &out)
	}

	_, listing, _ := strings.Cut(out.String(), "\nExamples:\n")
	listing, _, _ = strings.Cut(listing, "\nFlags:\n")
	commands = map[string][]string{}
	for _, block := range strings.Split(listing, "\n\n")[1:] { // the first has the examples
		heading, lines, _ := strings.Cut(block, "\n")
		headings = append(headings, heading)
		for line := range strings.Lines(lines) {
			commands[heading] = append(commands[heading], strings.Fields(line)[0])
		}
	}
	return headings, commands
}

func TestHelpStartsWithTheCommandsOfTheFirstDay(t *testing.T) {
	headings, commands := helpListing(t)
	if got, want := commands[headings[0]], []string{"run", "manifest", "init", "tests"}; !slices.Equal(got, want) {
		t.Errorf("the first group, %q, has %v, want %v", headings[0], got, want)
	}
}

func TestHelpLeavesOnlyCobrasOwnCommandsUngrouped(t *testing.T) {
	_, commands := helpListing(t)
	if got, want := commands["Additional Commands:"], []string{"help", "completion"}; !slices.Equal(got, want) {
		t.Errorf("the commands with no group are %v, want %v", got, want)
	}
}
