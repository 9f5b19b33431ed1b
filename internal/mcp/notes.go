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

// testID returns the ID of the test that an argument names. One that was triaged need never have been recorded, so an ID is not looked up.
func (c call) testID(suite api.InSuite, text string) (string, error) {
	if text == "" || result.IsID(text) {
		return text, nil
	}
	t, err := c.test(suite, text)
	return t.ID, err
}

type note struct {
	NoteID         string    `json:"noteId"`
	TestID         string    `json:"testId"`
	Time           time.Time `json:"time"`
	Classification string    `json:"classification,omitempty" jsonschema:"Left out if the test was verified with no triage"`
	Fix            string    `json:"fix,omitempty" jsonschema:"pending, verified, released or reopened"`
	Polluters      []culprit `json:"polluters,omitempty" jsonschema:"The tests that make it fail, or that it needs to run first"`
	Untrusted      struct {
		named
		Author   string    `json:"author"`
		Commit   string    `json:"commit,omitempty"`
		Failure  string    `json:"failure,omitempty"`
		Sections []section `json:"sections,omitempty"`
	} `json:"untrusted"`
}

type culprit struct {
	TestID    string `json:"testId"`
	Untrusted named  `json:"untrusted"`
}

type section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

func showNote(p *pen, t model.Triage) note {
	out := note{NoteID: word(t.ID), TestID: word(t.TestID), Time: t.Made.At.UTC().Truncate(time.Second)}
	if t.Fix() != nil {
		out.Fix = string(model.StageOf(t))
	}
	u := &out.Untrusted
	u.named, u.Author, u.Commit = p.named(t.Test.Result().Name(), t.Test.Scope, t.Test.Project), p.label(t.Made.By), p.label(t.Commit)
	if !t.HasNote() {
		return out
	}
	var culprits []triage.Ref
	for _, f := range t.Findings {
		culprits = append(culprits, f.Culprits...)
	}
	out.Classification, out.Polluters = word(t.Classification), few(p, culprits, func(p *pen, ref triage.Ref) culprit {
		r := ref.Result()
		return culprit{r.ID(), p.named(r.Name(), r.Scope, "")}
	})
	u.Failure, t.Failure.Message = p.text(t.Failure.Message, maxPassage), "" // or a section would cut it, unknown to the pen
	for _, s := range wording.NoteSections(t) {
		if len(s.Lines) > 0 {
			u.Sections = append(u.Sections, section{s.Title, p.text(strings.Join(s.Lines, "\n"), maxPassage)})
		}
	}
	return out
}

type getTriageNotesIn struct {
	inSuite
	Test string `json:"test,omitempty" jsonschema:"Only this test's: its ID, full name or last title"`
	paging
}

func getTriageNotes(c call, in getTriageNotesIn) (out page[note], _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	id, err := c.testID(suite, in.Test)
	if err != nil {
		return out, err
	}
	return list[model.Triage, note]{
		fetch: func(p api.Paging) (api.Page[model.Triage], error) {
			return ofModels(ask(c, api.ListTriages, api.ListTriagesIn{InSuite: suite, Test: id, Paging: p}))
		},
		show: showNote, usual: 3, whole: `"sickbay tests notes TEST_ID --json" prints them whole.`,
		ifEmpty: "There is no such note. The triage command from get_commands writes one.",
	}.page(in.paging)
}
