package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"

	"al.essio.dev/pkg/shellescape"
)

type getCommandsIn struct {
	inSuite
	Test    string   `json:"test" jsonschema:"Its ID, full name or last title"`
	Project string   `json:"project,omitempty" jsonschema:"Its Playwright, Jest or Vitest project. Needed if it runs in several"`
	Command []string `json:"command" jsonschema:"The words of the command that runs the test's whole suite, as CI does, such as [\"go\", \"test\", \"-race\", \"./...\"]. Take it from the repository's own files"`
}

// commands are made of the test's ID and the caller's own arguments, and never of a name or of a note's text.
type commands struct {
	TestID  string `json:"testId"`
	Triage  string `json:"triage" jsonschema:"Finds the cause, within 20 minutes, and stores a note"`
	Verify  string `json:"verify" jsonschema:"Proves a fix. It exits 1 if the test fails"`
	Release string `json:"release" jsonschema:"Ends the test's stored rules, once its fix is verified"`
	Next    string `json:"next" jsonschema:"triage, verify, release or nothing"`
	Why     string `json:"why"`
	Usage   string `json:"usage"`
}

const usage = "Run them in a POSIX shell, in the folder where the test command runs, with the SICKBAY_URL and SICKBAY_TOKEN, or SICKBAY_DB, of this history. " +
	"Add --json before the -- for JSON. To store their outcome, triage and verify need the role upload; release needs manage."

// maxCommand is the most bytes in a command, once it is quoted.
const maxCommand = 4000

func getCommands(c call, in getCommandsIn) (out commands, _ error) {
	if len(in.Command) == 0 || in.Command[0] == "" || len(in.Command) == 1 && strings.Contains(in.Command[0], " ") {
		return out, errors.New(`give the command as its words, such as ["npx", "playwright", "test"]`)
	}
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	id, notes, err := c.subject(suite, in.Test, in.Project)
	if err != nil {
		return out, err
	}
	which := []string{id, "--suite-id", suite.Suite}
	experiment := slices.Clone(which)
	if in.Project != "" {
		experiment = append(experiment, "--project", in.Project)
	}
	tail := shellescape.QuoteCommand(slices.Concat(experiment, []string{"--"}, in.Command))
	if len(tail) > maxCommand || clean(tail) != tail {
		return out, fmt.Errorf("the command is over %d bytes, or has a character that cannot be seen; give a shorter or plainer one", maxCommand)
	}
	out = commands{
		TestID: id, Triage: "sickbay triage " + tail, Verify: "sickbay verify " + tail,
		Release: "sickbay tests release " + shellescape.QuoteCommand(which), Usage: usage,
	}
	out.Next, out.Why = nextStep(notes)
	return out, nil
}

// subject returns the ID of a test that was recorded or triaged, and its notes in a project.
func (c call) subject(suite api.InSuite, text, project string) (id string, _ []model.Triage, _ error) {
	t, unknown := c.test(suite, text)
	switch id = t.ID; {
	case errors.Is(unknown, errNoTest) && result.IsID(text):
		id = text
	case unknown != nil:
		return "", nil, unknown
	case project == "" && len(t.Projects) > 1:
		return "", nil, errors.New("the test runs in several projects, so give one; get_test_history shows its health in each")
	case project != "" && !slices.Contains(t.Projects, project):
		return "", nil, errProject(project)
	}
	notes, err := ask(c, api.ListTriages, api.ListTriagesIn{InSuite: suite, Test: id})
	if err == nil && len(notes.Items) == 0 {
		err = unknown
	}
	return word(id), slices.DeleteFunc(api.Models(notes.Items), func(n model.Triage) bool { return project != "" && n.Test.Project != project }), err
}

func errProject(project string) error {
	return fmt.Errorf("the test has not run in a project %.100q; find_tests shows its projects", project)
}

// nextStep says which command a test needs, by its notes, newest first.
func nextStep(notes []model.Triage) (step, why string) {
	switch model.StageOf(notes...) {
	case model.StageUnresolved:
		return "triage", "Its last triage named no cause. Another starts from that note, and from any failures recorded since."
	case model.StageClassified:
		return "verify", "get_triage_notes has the cause. Fix it and commit first, since verify records the commit."
	case model.StagePending:
		fix := notes[0].Fix()
		return "verify", "A fix has held, and is not verified yet: " + fix.Pending(fix.Runs) + "."
	case model.StageVerified:
		return "release", "Its fix is verified. Release it once that is merged, and take any entry for it out of test-quarantine.json."
	case model.StageReleased:
		return "nothing", "Its fix is verified and released. If test-quarantine.json still has an entry for it, take that out."
	case model.StageReopened:
		return "triage", "It flaked again after its fix. Triage starts from the last note."
	default:
		return "triage", "The test has no note. Find the cause before you change anything."
	}
}
