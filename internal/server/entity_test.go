package server_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store/storetest"
)

func (s *site) resolve(name string) []api.Test {
	s.Helper()
	return must(s, api.ListTests, api.ListTestsIn{InSuite: shop, Test: name}).Items
}

func renaming(old, present string) api.LinkTestIn {
	return api.LinkTestIn{InTest: api.InTest{InSuite: shop, Test: idOf(old)}, Body: api.NewName{To: idOf(present)}}
}

func TestWhenATestRetires(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// edit changes the later run, which lacks the test.
		edit    func(*partfile.Part)
		wait    time.Duration
		retired bool
	}{
		"a whole run":             {edit: func(*partfile.Part) {}, retired: true},
		"a new command":           {edit: func(p *partfile.Part) { p.Origin.Step = "other" }, retired: true},
		"a pull request":          {edit: func(p *partfile.Part) { onPullRequest(p) }},
		"a subset":                {edit: func(p *partfile.Part) { p.Origin.Subset = true }},
		"one shard of two":        {edit: func(p *partfile.Part) { p.Origin.Shard = result.NewShard(1, 2) }},
		"the quarantine lane":     {edit: func(p *partfile.Part) { p.Lane = result.LaneQuarantine }},
		"a run that failed":       {edit: func(p *partfile.Part) { p.Results[0].Outcome = result.Failed }},
		"a scheduled run":         {edit: func(p *partfile.Part) { p.Origin.Event = result.EventSchedule }},
		"another variant, soon":   {edit: func(p *partfile.Part) { p.Origin.Variant = "mac" }, wait: 7 * day},
		"another variant, later":  {edit: func(p *partfile.Part) { p.Origin.Variant = "mac" }, wait: 9 * day, retired: true},
		"nothing whole for weeks": {edit: func(p *partfile.Part) { p.Origin.Subset = true }, wait: 20 * day},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, storetest.SQLite(t))
			s.upload(s.part("r1", "stays", "goes"))
			s.wait(c.wait)
			later := s.part("r2", "stays")
			c.edit(later)
			s.upload(later)

			test := s.resolve("goes")[0]
			equal(t, "retired", test.Retired, c.retired)
			equal(t, "last on the trunk", test.LastOnTrunk.Equal(epoch), true)
			s.upload(s.part("r3", "stays", "goes:skipped"))
			equal(t, "retired once the trunk has it again", s.resolve("goes")[0].Retired, false)
		})
	}
}

func TestALiveTestBeatsARetiredNamesake(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		in := func(run, group string) *partfile.Part {
			p := s.part(run, "adds")
			p.Results[0].Path = []string{group, "adds"}
			return p
		}
		meant := func(name string) string {
			return each(s.resolve(name), func(t api.Test) string { return t.Case.Path[0] })
		}

		s.upload(in("r1", "Old"))
		s.upload(onPullRequest(in("pull", "New")))
		equal(t, "before the merge", meant("adds"), "Old New")
		s.upload(in("r2", "New"))
		equal(t, "after the merge", meant("adds"), "New")
		equal(t, "the full name", meant("Old adds"), "Old")
	})
}

func TestARenamedTestKeepsItsHistoryAndRules(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		history := func(s *site, in api.ListResultsIn) string {
			in.InSuite = shop
			return each(must(s, api.ListResults, in).Items, func(r api.Sample) string { return r.Name + ":" + r.Run })
		}
		s.upload(s.part("r1", "old:failed", "other"))
		muted := s.rule(api.NewRule{Target: api.Target{TestID: idOf("old")}})
		must(s, api.EditLabels, api.LabelsIn{InTest: renaming("old", "").InTest, Body: api.LabelEdit{Add: []string{"slow"}}})
		s.upload(onPullRequest(s.part("pull", "new")))
		refused(s, api.LinkTest, renaming("old", "new"), http.StatusConflict, "still has old")
		s.upload(s.part("r2", "new", "other"))
		refused(s, api.LinkTest, renaming("old", "other"), http.StatusConflict, "has both")
		refused(s, api.LinkTest, renaming("unknown", "new"), http.StatusNotFound, "no test")
		refused(s, api.LinkTest, renaming("old", "unknown"), http.StatusNotFound, "no test")

		equal(t, "the rules moved", each(must(s, api.LinkTest, renaming("old", "new")).RulesMoved, ruleID), muted.ID)
		for _, s := range []*site{s, importedCopy(t, s)} {
			for _, name := range []string{"old", idOf("old"), "new"} {
				test := s.resolve(name)[0]
				equal(t, name+" means", test.ID, idOf("new"))
				equal(t, "its former IDs and labels", test.FormerIDs[0]+test.Labels[0], idOf("old")+"slow")
				equal(t, "its state", test.State, model.Muted)
			}
			equal(t, "the tests", s.testNames(), "new other")
			equal(t, "its history", history(s, api.ListResultsIn{Test: idOf("new")}), "new:r2 new:pull new:r1")
			equal(t, "by a filter", history(s, api.ListResultsIn{Where: "test.id = " + idOf("old")}), "new:r2 new:pull new:r1")
		}

		s.upload(onPullRequest(s.part("stale", "old")))
		equal(t, "after an old branch ran", s.testNames(), "new other")
		must(s, api.UnlinkTest, api.UnlinkTestIn{InTest: renaming("old", "").InTest})
		equal(t, "once undone", history(s, api.ListResultsIn{Test: idOf("old")}), "old:stale old:r1")
		must(s, api.LinkTest, renaming("old", "new"))
		s.upload(s.part("r3", "old", "new", "other"))
		equal(t, "once the trunk has the old name again", s.testNames(), "old other new")
	})
}

// importedCopy returns a new site that has imported the export of another.
func importedCopy(t *testing.T, from *site) *site {
	body, err := client.Open(t.Context(), from.admin, api.Export, struct{}{})
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	export, err := io.ReadAll(body)
	if err != nil {
		t.Fatal(err)
	}

	var in api.ImportIn
	lines := bytes.Split(bytes.TrimSpace(export), []byte("\n"))
	for _, line := range lines[1 : len(lines)-1] {
		in.Body = append(in.Body, line)
	}
	to := newSite(t, storetest.SQLite(t))
	must(to, api.Import, in)
	return to
}
