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

const commandsUsage = "Run them in a POSIX shell, in the folder where the test command runs, " +
	"with the SICKBAY_URL and SICKBAY_TOKEN, or SICKBAY_DB, of this history. Add --json before the -- for JSON. " +
	"To store their outcome, triage and verify need the role upload; release needs manage."

// maxCommand is the most bytes in a command, once it is quoted.
const maxCommand = 4000

func getCommands(c call, in getCommandsIn) (commands, error) {
	if !isSplitIntoWords(in.Command) {
		return commands{}, errors.New(`give the command as its words, such as ["npx", "playwright", "test"]`)
	}
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return commands{}, err
	}
	testID, notes, err := c.testWithNotes(suite, in.Test, in.Project)
	if err != nil {
		return commands{}, err
	}

	testArgs := []string{testID, "--suite-id", suite.Suite}
	var projectArgs []string
	if in.Project != "" {
		projectArgs = []string{"--project", in.Project}
	}
	experimentArgs := shellescape.QuoteCommand(slices.Concat(testArgs, projectArgs, []string{"--"}, in.Command))
	hasUnseenCharacter := clean(experimentArgs) != experimentArgs
	if len(experimentArgs) > maxCommand || hasUnseenCharacter {
		return commands{}, fmt.Errorf(
			"the command is over %d bytes, or has a character that cannot be seen; give a shorter or plainer one", maxCommand)
	}

	next, why := nextStep(notes)
	return commands{
		TestID:  testID,
		Triage:  "sickbay triage " + experimentArgs,
		Verify:  "sickbay verify " + experimentArgs,
		Release: "sickbay tests release " + shellescape.QuoteCommand(testArgs),
		Next:    next,
		Why:     why,
		Usage:   commandsUsage,
	}, nil
}

// isSplitIntoWords reports whether a command starts with a program, and is not a whole line given as one word.
func isSplitIntoWords(command []string) bool {
	if len(command) == 0 || command[0] == "" {
		return false
	}
	return len(command) > 1 || !strings.Contains(command[0], " ")
}

// testWithNotes returns the ID of a test that was recorded or triaged, and its notes in a project, newest first.
func (c call) testWithNotes(suite api.InSuite, nameOrID, project string) (string, []model.Triage, error) {
	id, err := c.recordedTestID(suite, nameOrID, project)
	isUnrecorded := errors.Is(err, errNoTest) && result.IsID(nameOrID)
	if isUnrecorded {
		id = nameOrID // A test can be triaged without having been recorded.
	} else if err != nil {
		return "", nil, err
	}

	stored, err := callAPI(c, api.ListTriages, api.ListTriagesIn{InSuite: suite, Test: id})
	if err != nil {
		return "", nil, err
	}
	if isUnrecorded && len(stored.Items) == 0 {
		return "", nil, errNoTest
	}

	notes := api.Models(stored.Items)
	if project != "" {
		notes = slices.DeleteFunc(notes, func(note model.Triage) bool { return note.Test.Project != project })
	}
	return plainOrInvalid(id), notes, nil
}

// recordedTestID returns the ID of a recorded test, and checks that project picks one of the test's projects.
func (c call) recordedTestID(suite api.InSuite, nameOrID, project string) (string, error) {
	test, err := c.test(suite, nameOrID)
	switch {
	case err != nil:
		return "", err
	case project == "" && len(test.Projects) > 1:
		return "", errors.New("the test runs in several projects, so give one; get_test_history shows its health in each")
	case project != "" && !slices.Contains(test.Projects, project):
		return "", errNotInProject(project)
	}
	return test.ID, nil
}

func errNotInProject(project string) error {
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
		return "release", "Its fix is verified. " +
			"Release it once that is merged, and take any entry for it out of test-quarantine.json."
	case model.StageReleased:
		return "nothing", "Its fix is verified and released. If test-quarantine.json still has an entry for it, take that out."
	case model.StageReopened:
		return "triage", "It flaked again after its fix. Triage starts from the last note."
	default:
		return "triage", "The test has no note. Find the cause before you change anything."
	}
}
