package server_test

import (
	"bytes"
	"io"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/store"
	"sickbay/internal/server/store/storetest"
)

// exportedLines returns a site's export as one batch of an import.
func (s *site) exportedLines() (in api.ImportIn) {
	s.Helper()
	body, err := client.Open(s.Context(), s.admin, api.Export, struct{}{})
	if err != nil {
		s.Fatal(err)
	}
	defer body.Close()
	export, err := io.ReadAll(body)
	if err != nil {
		s.Fatal(err)
	}

	lines := bytes.Split(bytes.TrimSpace(export), []byte("\n"))
	for _, line := range lines[1 : len(lines)-1] {
		in.Body = append(in.Body, line)
	}
	return in
}

// renameOldToNew records the runs r1 and r2, between which a test was renamed, and says so.
func (s *site) renameOldToNew() {
	s.Helper()
	s.upload(s.part("r1", "old", "other"))
	s.upload(s.part("r2", "new", "other"))
	must(s, api.LinkTest, renaming("old", "new"))
	s.wait(time.Minute)
}

// noteOn stores a triage note on a test of the scope cart.
func (s *site) noteOn(path ...string) {
	s.Helper()
	note := model.Triage{ID: model.NewID("n-", 8), Suite: "shop"}
	note.Test = triage.Ref{Scope: "cart", Path: path}
	note.TestID = note.Test.Result().ID()
	if err := s.db.Write(s.Context(), func(w store.Writer) error { return w.AddTriage(s.Context(), note) }); err != nil {
		s.Fatal(err)
	}
}

func TestAnImportRestoresNoRenameThatWasUndone(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.renameOldToNew()
		export := s.exportedLines()
		must(s, api.UnlinkTest, api.UnlinkTestIn{InTest: renaming("old", "").InTest})
		must(s, api.Import, export)
		equal(t, "the tests", s.testNames(), "old other new")

		must(s, api.LinkTest, renaming("old", "new"))
		equal(t, "a copy, once it is renamed again", importedCopy(t, s).testNames(), "new other")
	})
}

func TestAnImportRenamesNoTestThatRanBesideTheOther(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		from := newSite(t, storetest.SQLite(t))
		from.renameOldToNew()
		s.upload(s.part("both", "old", "new", "other"))
		must(s, api.Import, from.exportedLines())
		equal(t, "the tests", s.testNames(), "old new other")
	})
}

func TestImportedLabelsAndNotesFollowARename(t *testing.T) {
	t.Parallel()
	for _, direction := range []string{"into the renamed", "from the renamed"} {
		t.Run(direction, func(t *testing.T) {
			t.Parallel()
			from := newSite(t, storetest.SQLite(t))
			from.upload(from.part("r0", "old", "other"))
			from.noteOn("old")
			must(from, api.EditLabels, api.LabelsIn{InTest: renaming("old", "").InTest, Body: api.LabelEdit{Add: []string{"slow"}}})
			to := newSite(t, storetest.SQLite(t))
			to.renameOldToNew()
			if direction == "from the renamed" {
				from, to = to, from
			}

			must(to, api.Import, from.exportedLines())
			equal(t, "the labels", each(to.resolve("new")[0].Labels, func(label string) string { return label }), "slow")
			notes := must(to, api.ListTriages, api.ListTriagesIn{InSuite: shop, Test: idOf("new")})
			equal(t, "the notes", len(notes.Items), 1)
		})
	}
}

func TestEndingAFormerNamesRuleReleasesTheRenamedTest(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.renameOldToNew()
		muted := s.rule(api.NewRule{Target: api.Target{TestID: idOf("old")}})
		var in api.DeactivateIn
		in.ID = muted.ID
		in.Body.Reason = "fixed"
		must(s, api.DeactivateRule, in)

		watch, err := s.db.Watch(t.Context(), "shop")
		equal(t, "the error", err, nil)
		equal(t, "released", watch.Released[idOf("new")].Equal(s.now()), true)
	})
}

func TestARenamedTestsStateReplacesItsFormerRules(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.renameOldToNew()
		muted := s.rule(api.NewRule{Target: api.Target{TestID: idOf("old")}})
		s.rule(api.NewRule{Target: api.Target{TestID: idOf("other")}})
		change := must(s, api.SetState, api.SetStateIn{InTest: renaming("new", "").InTest, Body: api.NewState{State: model.Enabled}})
		equal(t, "the rules ended", each(change.Ended, ruleID), muted.ID)
	})
}

func TestARerunOfAnOldCommitUndoesNoRenameAndRetiresNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		attempt := func(number int) *partfile.Part {
			p := s.part("r1", "old", "other")
			p.Origin.Attempt = number
			return p
		}
		s.upload(attempt(1))
		s.wait(9 * day)
		s.upload(s.part("r2", "new", "other"))
		s.upload(attempt(2))
		equal(t, "old is retired", s.resolve("old")[0].Retired, true)
		equal(t, "new is retired", s.resolve("new")[0].Retired, false)

		must(s, api.LinkTest, renaming("old", "new"))
		s.upload(attempt(3))
		equal(t, "after a re-run", s.testNames(), "new other")
		s.upload(s.part("r3", "old", "other"))
		equal(t, "after a revert", s.testNames(), "old other new")
	})
}

func TestANoteDoesNotMakeARetiredTestBeatALiveOne(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		for _, group := range []string{"Old", "New"} {
			p := s.part("run-"+group, "adds")
			p.Results[0].Path = []string{group, "adds"}
			s.upload(p)
		}
		s.noteOn("Old", "adds")
		s.noteOn("Unrecorded", "removes")

		for name, want := range map[string]string{"adds": "New", "removes": "Unrecorded"} {
			tests := must(s, api.ListTests, api.ListTestsIn{InSuite: shop, Test: name, Noted: true}).Items
			equal(t, name, each(tests, func(t api.Test) string { return t.Case.Path[0] }), want)
		}
	})
}
