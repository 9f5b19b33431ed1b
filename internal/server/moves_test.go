package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/move"
	"sickbay/internal/core/partfile"
)

// moved gives a part some moves, each written as "old>new". An "!" after one says that both names are other tests' too.
func moved(part *partfile.Part, since string, moves ...string) *partfile.Part {
	part.Moves = &partfile.Moves{Since: since}
	for _, text := range moves {
		text, isShared := strings.CutSuffix(text, "!")
		from, to, _ := strings.Cut(text, ">")
		part.Moves.Moves = append(part.Moves.Moves, move.Move{
			From:      move.Spot{Scope: "cart", Path: []string{from}},
			To:        &move.Spot{Scope: "cart", Path: []string{to}},
			NameTaken: isShared,
			Displaces: isShared,
		})
	}
	return part
}

// markTest mutes a test, and gives it a label and a note.
func (s *site) markTest(name string) {
	s.Helper()
	s.rule(api.NewRule{Target: api.Target{TestID: idOf(name)}})
	must(s, api.EditLabels, api.LabelsIn{InTest: renaming(name, "").InTest, Body: api.LabelEdit{Add: []string{"slow"}}})
	s.noteOn(name)
}

// marksOf sums up what a name leads to: the test, its state and labels, and how many notes and results it has.
func (s *site) marksOf(name string) string {
	s.Helper()
	test := s.resolve(name)[0]
	notes := must(s, api.ListTriages, api.ListTriagesIn{InSuite: shop, Test: test.ID}).Items
	results := must(s, api.ListResults, api.ListResultsIn{InSuite: shop, Test: test.ID}).Items
	marks := append([]string{test.Name, string(test.State)}, test.Labels...)
	return strings.Join(marks, " ") + strings.Repeat(" note", len(notes)) + " " + strings.Repeat("r", len(results))
}

func TestOnlyTheTrunkMakesAMoveLasting(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "old", "weekly", "other"))
		s.markTest("old")
		s.upload(onPullRequest(moved(s.part("pull", "new", "other"), "c1", "old>new")))
		equal(t, "after a pull request", s.marksOf("old"), "old muted slow note r")

		s.upload(moved(s.part("r2", "new", "other"), "c1", "old>new", "weekly>monthly"))
		for _, s := range []*site{s, importedCopy(t, s)} {
			equal(t, "after the trunk", s.marksOf("old"), "new muted slow note rrr")
			equal(t, "a test that the part lacks", s.marksOf("monthly"), "monthly enabled r")
		}

		s.wait(time.Minute)
		s.upload(moved(s.part("r3", "old", "other"), "c2", "new>old"))
		equal(t, "after a revert", s.marksOf("new"), "old muted slow note rrrr")
	})
}

func TestTestsThatSwapNamesSwapTheirRulesOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "a", "b"))
		s.markTest("a")
		s.upload(moved(s.part("r2", "a", "b"), "c1", "a>b!", "b>a!"))
		s.upload(moved(s.part("r3", "a", "b"), "c1", "a>b!", "b>a!"))
		equal(t, "the first", s.marksOf("a"), "a enabled rrr")
		equal(t, "the second", s.marksOf("b"), "b muted slow note rrr")
	})
}

func TestJobsOfOneCommitSwapRulesOnceWhateverTheyComparedWith(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "a", "b"))
		s.markTest("a")
		first := moved(s.part("r2", "a", "b"), "c0", "a>b!", "b>a!")
		second := moved(s.part("r3", "a", "b"), "c1", "a>b!", "b>a!")
		second.Origin.Commit = first.Origin.Commit
		s.upload(first)
		s.upload(second)
		equal(t, "the test that has moved", s.marksOf("b"), "b muted slow note rrr")
	})
}

func TestANewcomerUnderAFormerNameGetsNoRule(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "old"))
		s.markTest("old")
		s.upload(moved(s.part("r2", "new"), "c1", "old>new"))
		s.wait(time.Minute)
		s.upload(s.part("r3", "old", "new"))
		equal(t, "the newcomer", s.resolve("old")[0].State, model.Enabled)
		equal(t, "the test that moved", s.marksOf("new"), "new muted slow note rr")
	})
}

func TestUnlinkingGivesAllBackAndLasts(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "a"))
		s.markTest("a")
		s.upload(moved(s.part("r2", "b"), "c1", "a>b"))
		s.wait(time.Minute)
		s.upload(moved(s.part("r3", "c"), "c2", "b>c"))
		s.wait(time.Minute)

		for _, s := range []*site{importedCopy(t, s), s} {
			s.wait(time.Hour)
			unlinking := api.UnlinkTestIn{InTest: renaming("c", "").InTest}
			must(s, api.UnlinkTest, unlinking)
			equal(t, "the earlier names", s.marksOf("a"), "b muted slow note rr")
			equal(t, "the last name", s.marksOf("c"), "c enabled r")
			refused(s, api.UnlinkTest, unlinking, http.StatusUnprocessableEntity, "no former name")
		}

		s.upload(moved(s.part("r4", "c"), "c2", "b>c"))
		equal(t, "after another job has seen the move", s.marksOf("c"), "c enabled rr")
	})
}

func TestATitleThatLosesATagKeepsItsHistory(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		titled := func(run string, titles ...string) *partfile.Part {
			part := s.part(run, titles...)
			for i, title := range titles {
				part.Results[i].Path = []string{title}
				part.Results[i].Project = ""
			}
			return part
		}
		s.upload(titled("r1", "pays @flaky", "ships @mobile", "adds @slow", "adds"))
		s.markTest("pays @flaky")
		s.upload(titled("r2", "pays", "ships @desktop", "adds"))
		equal(t, "the test that lost its tag", s.marksOf("pays"), "pays enabled slow note rr")
		equal(t, "one with another tag", s.marksOf("ships @desktop"), "ships @desktop enabled r")
		equal(t, "one that was there before", s.marksOf("adds @slow"), "adds @slow enabled r")
	})
}

func TestTestPageLinksAndUnlinks(t *testing.T) {
	s := onSQLite(t)
	s.upload(s.part("r1", "old"))
	s.upload(s.part("r2", "new"))
	b := s.signedIn(model.RoleManage)

	b.post(testPage("new"), "link", "from", "old").page(ok).section("Former names").lists("form span", "old", "cart")
	b.post(testPage("new"), "unlink", "from", idOf("old")).page(ok).section("Former names").lists("form span")
}

func TestATestThatTakesADeletedOnesNameDoesNotTakeItsRule(t *testing.T) {
	s := onSQLite(t)
	s.upload(s.part("r1", "ill", "well"))
	s.rule(api.NewRule{Target: api.Target{TestID: idOf("ill")}})
	part := moved(s.part("r2", "ill"), "c1", "well>ill")
	part.Moves.Moves[0].Displaces = true

	inJob, _ := must(s, api.GetSnapshot, api.SnapshotIn{InSuite: shop}).Model().Following(move.NewSet(part.Moves.Moves))
	equal(t, "the rules of the job that moves it", len(inJob.Rules), 0)
	s.upload(part)
	equal(t, "its state afterwards", s.resolve("ill")[0].State, model.Enabled)
}
