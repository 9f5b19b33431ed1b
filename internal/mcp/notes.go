package mcp

import (
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/core/wording"
)

// testID returns the ID of the test that an argument names, or "" for an empty argument.
// An ID is not looked up, since a test that was triaged need never have been recorded.
func (c call) testID(suite api.InSuite, nameOrID string) (string, error) {
	if nameOrID == "" || result.IsID(nameOrID) {
		return nameOrID, nil
	}
	test, err := c.test(suite, nameOrID)
	return test.ID, err
}

type note struct {
	NoteID         string    `json:"noteId"`
	TestID         string    `json:"testId"`
	Time           time.Time `json:"time"`
	Classification string    `json:"classification,omitempty" jsonschema:"Left out if the test was verified with no triage"`
	Fix            string    `json:"fix,omitempty" jsonschema:"pending, verified, released or reopened"`
	Polluters      []culprit `json:"polluters,omitempty" jsonschema:"The tests that make it fail, or that it needs to run first"`
	Untrusted      struct {
		testNames
		Author   string    `json:"author"`
		Commit   string    `json:"commit,omitempty"`
		Failure  string    `json:"failure,omitempty"`
		Sections []section `json:"sections,omitempty"`
	} `json:"untrusted"`
}

type culprit struct {
	TestID    string    `json:"testId"`
	Untrusted testNames `json:"untrusted"`
}

type section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

func showNote(trim *trimmer, shown api.Triage) note {
	t := shown.Model()
	out := note{NoteID: plainOrInvalid(t.ID), TestID: plainOrInvalid(t.TestID), Time: t.Made.At.UTC().Truncate(time.Second)}
	if t.Fix() != nil {
		out.Fix = string(model.StageOf(t))
	}
	out.Untrusted.testNames = trim.testNames(t.Test.Result().Name(), t.Test.Scope, t.Test.Project)
	out.Untrusted.Author = trim.label(t.Made.By)
	out.Untrusted.Commit = trim.label(t.Commit)
	if !t.HasNote() {
		return out
	}

	var culprits []triage.Ref
	for _, finding := range t.Findings {
		culprits = append(culprits, finding.Culprits...)
	}
	out.Classification = plainOrInvalid(t.Classification)
	out.Polluters = showFirstEntries(trim, culprits, showCulprit)
	out.Untrusted.Failure = trim.text(t.Failure.Message, maxPassage)
	out.Untrusted.Sections = showSections(trim, t)
	return out
}

func showCulprit(trim *trimmer, ref triage.Ref) culprit {
	test := ref.Result()
	return culprit{TestID: test.ID(), Untrusted: trim.testNames(test.Name(), test.Scope, "")}
}

// showSections returns a note's prose, without the message of its failure.
// That has a field of its own, since a section would cut it, and the trimmer would not know.
func showSections(trim *trimmer, t model.Triage) []section {
	t.Failure.Message = ""

	var sections []section
	for _, s := range wording.NoteSections(t) {
		if len(s.Lines) > 0 {
			sections = append(sections, section{Title: s.Title, Text: trim.text(strings.Join(s.Lines, "\n"), maxPassage)})
		}
	}
	return sections
}

type getTriageNotesIn struct {
	inSuite
	Test string `json:"test,omitempty" jsonschema:"Only this test's: its ID, full name or last title"`
	paging
}

func getTriageNotes(c call, in getTriageNotesIn) (page[note], error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return page[note]{}, err
	}
	testID, err := c.testID(suite, in.Test)
	if err != nil {
		return page[note]{}, err
	}
	notes := pager[api.Triage, note]{
		fetch: func(p api.Paging) (api.Page[api.Triage], error) {
			return callAPI(c, api.ListTriages, api.ListTriagesIn{InSuite: suite, Test: testID, Paging: p})
		},
		show:          showNote,
		defaultLimit:  3,
		howToGetWhole: `"sickbay tests notes TEST_ID --json" prints them whole.`,
		hintIfEmpty:   "There is no such note. The triage command from get_commands writes one.",
	}
	return notes.page(in.paging)
}
