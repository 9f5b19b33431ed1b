package server_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

func TestRunPagesAreNoGreenerThanTheGate(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		shard := func(p *partfile.Part, index, attempt int) *partfile.Part {
			p.Origin.Shard, p.Origin.Attempt = result.NewShard(index, 2), attempt
			return p
		}
		s.upload(shard(excusing(s.part("old", "a:failed"), "a"), 1, 1))
		s.upload(shard(s.part("old", "b"), 2, 1))
		s.wait(3 * day)
		s.upload(shard(s.part("old", "b"), 2, 2))
		lane, windows := s.part("lane", "a"), s.part("mixed")
		for i := range 12 {
			windows.Results = append(windows.Results, s.part("", fmt.Sprint(i, ":failed")).Results...)
		}
		lane.Lane, windows.Origin.Variant, windows.Errors = result.LaneQuarantine, "windows", []result.Error{{Message: "the runner crashed"}}
		s.upload(lane)
		s.upload(windows)
		s.upload(s.part("mixed", "a"))

		b := s.signedIn(model.RoleRead)
		b.get("/suites/shop?days=1").shows(ok, "0 of 2 builds")
		b.get("/suites/shop/runs").shows(ok, "lane linux · quarantine lane only")
		b.get("/suites/shop/runs/lane").shows(ok, "Blocked .* no results outside the quarantine lane")
		b.get("/suites/shop/runs/mixed").shows(ok, "the runner crashed", "11 of 13 reasons")
		b.get("/suites/shop/runs/mixed?variant=linux").shows(ok, "another blocks the build")
		b.get("/suites/shop/runs/old").shows(ok, "may still block it.* gate --run old")
	})
}

func TestRulesAreShownAsTheyAct(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		p := excusing(excusing(s.part("r1", "a:failed", "b", "pays"), "a"), "b")
		a, other := &p.Rules.Rules[0], &p.Rules.Rules[1]
		a.Failure, a.Since = regexp.MustCompile("broke"), epoch.Add(-9*day)
		other.Source, other.Owner, other.Since = "test-quarantine.json:30", "@cart-ui", epoch.Add(-day)
		p.Results[2].Tags, p.Rules.Protection = []string{"@critical"}, &rule.Protection{Tags: []string{"@critical"}, Days: 3}
		s.upload(p)

		b := s.signedIn(model.RoleManage).shows(ok, "Median age 5 days")
		b.get(b.find(`href="([^"]+)">@cart<`)).shows(ok, "active 1 ")
		b.get("/suites/shop/runs/r1").shows(ok, "Mute if its failure matches broke: a")
		b.get("/suites/shop/failing").shows(ok, "Some failures muted")
		b.get(b.find(`"badge held" href="([^"]+)"`)).shows(ok, "all 1 ", "!json:30")
		b.post("/suites/shop/tests/"+idOf("a"), "state", "state", "enabled").shows(ok, "still matches it: mute a, if its failure matches broke")
		b.get("/suites/shop/rules/new?branch=main").shows(ok, "3 of the 3 tests", "more than 3 days cannot cover")
		b.post("/suites/shop/rules/new?branch=main", "create").shows(ok, "2 of the 3 tests", "!pays")
		blog := s.part("r1", "a", "c")
		blog.Origin.Suite = "blog"
		s.upload(blog)
		b.get("/suites/shop/rules/new?suite=blog&branch=main&test="+idOf("a")).shows(ok, "1 of the 2 tests", "!broad")

		s.wait(20 * day)
		b = s.signedIn(model.RoleRead)
		b.get("/suites/shop").shows(ok, "Every run with this manifest blocks.* a , b ")
		b.get("/suites/shop/rules").shows(ok, "Every run with this manifest blocks")
	})
}

func TestNextStepEndsOnlyWhatTheFixAnswers(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		p := excusing(excusing(s.part("r1", "listed", "tagged", "stored", "relapsed"), idOf("listed")), "")
		p.Results[1].Tags, p.Rules.Rules[1].Tag, p.Rules.Rules[1].Source = []string{"@flaky"}, "@flaky", "test-quarantine.json:9"
		s.upload(p)
		owner := triage.Route{Role: "test"}
		ref := func(name string) triage.Ref { return triage.Ref{Scope: "cart", Path: []string{name}} }
		for _, name := range []string{"stored", "relapsed"} {
			s.rule(api.NewRule{Target: api.Target{TestID: idOf(name)}})
		}
		for _, name := range []string{"listed", "tagged", "stored", "relapsed"} {
			must(s, api.ClaimFix, api.ClaimFixIn{InSuite: shop, Body: api.Claim{Test: ref(name), Owner: owner, Runs: 9, Held: true, Here: true}})
		}
		s.wait(day)
		again := triage.Note{Test: ref("relapsed"), Owner: owner, Classification: triage.Unresolved, Findings: []triage.Finding{{}}}
		again.Findings[0].Baseline.Failed = 1
		must(s, api.AddTriage, api.AddTriageIn{InSuite: shop, Body: api.NewTriage{Note: again}})

		b := s.signedIn(model.RoleManage)
		b.get("/suites/shop/rules").shows(ok, "manifest remove "+idOf("listed"), "stored Its fix", "!relapsed Its fix")
		b.get("/suites/shop/tests/"+idOf("listed")).shows(ok, "manifest remove "+idOf("listed"))
		b.get("/suites/shop/tests/"+idOf("tagged")).shows(ok, "json:9 still matches", "!manifest remove")
		stored := "/suites/shop/tests/" + idOf("stored")
		b.get(stored).shows(ok, "Release it").post(stored, "release").shows(ok, "nothing is left to do")
		b.post(stored, "state", "state", "muted").shows(ok, "newer than the fix", "!nothing is left")
	})
}

func TestFormsKeepWhatWasMeant(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "a\ufffd[case] #x1B[31mred&#27;[0m:failed", "b"))
		b := s.signedIn(model.RoleAdmin)
		b.get("/suites/shop/failing").shows(ok, "a\ufffd\\[case] red cart")
		equal(t, "the name in the export", strings.Contains(b.get("/suites/shop/failing.csv").body, ",a\ufffd[case] red,"), true)

		b.get("/suites/shop")
		for end, offset := range map[string]string{"0001-01-01T00:00": "0", "9999-12-31T23:59": "-300", "20300-01-01T00:00": "0"} {
			b.post("/suites/shop/rules/new?test="+idOf("b"), "create", "endsAt", end, "offset", offset).shows(http.StatusUnprocessableEntity, "The expiry")
			equal(t, "the expiry after "+end, b.find(`name="endsAt" value="([^"]*)"`), "2030-01-21T12:01")
		}
		b.post("/suites/shop/settings/access", "set-member", "who", "nobody", "role", "read", "reach", "all").shows(http.StatusUnprocessableEntity)
		equal(t, "forms for all suites", strings.Count(b.body, `value="all" selected`), 1)
		b.post("/suites/shop/settings", "save", "retentionDays", "1.5", "defaultBranch", "trunk").shows(http.StatusUnprocessableEntity)
		equal(t, "the branch", b.find(`name="defaultBranch" value="(\w*)"`), "trunk")

		// Keeping automatic quarantine on changes nothing.
		auto := model.Preset(health.Monitor{Kind: health.ByFailureRate, Alarm: new(2.5), Recover: new(1.0)})
		auto.OnAlarm.State = model.Skipped
		must(s, api.UpdateSuite, api.UpdateSuiteIn{InSuite: shop, Body: api.SuiteEdit{Confirm: true, Settings: api.Settings{States: []model.State{model.Muted}, Automations: []api.Automation{api.AutomationOf(auto)}}}})
		equal(t, "the rate", b.get("/suites/shop/settings/automations").find(`name="rate".*? value="([^"]*)"`), "2.5")
		b.post("/suites/shop/settings/automations?monitor=failure-rate&rate=2.5", "on").shows(ok, "Alarm 2.5, recovery 1 Set to skipped", "can make no rule")
		b.post("/suites/shop/settings", "save", "states", "skipped", "retentionDays", "9").shows(http.StatusConflict, "deletes runs.* ends its rules")
	})
}

func TestNextStepNamesTheProjectThatFlakes(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		s.upload(s.part("r1", "pays@chrome", "pays:flaky@webkit"))
		s.signedIn(model.RoleRead).get("/suites/shop/tests/"+idOf("pays")).shows(ok, "--project webkit --")
	})
}
