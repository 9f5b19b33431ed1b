package server_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

const ok = http.StatusOK

// excusing gives a part an entry of the manifest.
func excusing(p *partfile.Part, test string) *partfile.Part {
	entry := partfile.RuleInForce{Selector: rule.Selector{Test: test}, Action: rule.Mute, Owner: "@cart", Source: "test-quarantine.json:3", EndsAt: epoch.Add(20 * day)}
	p.Rules.Rules = append(p.Rules.Rules, entry)
	return p
}

func TestOverviewCountsBuilds(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("green", "a"))
		s.upload(excusing(s.part("saved", "a:failed", "b"), "a"))
		// One variant's excuse saves no build that another blocks.
		s.upload(excusing(s.part("mixed", "a:failed", "b"), "a"))
		windows, half := s.part("mixed", "b:failed"), s.part("half", "a")
		windows.Origin.Variant, half.Origin.Shard = "windows", result.NewShard(1, 2)
		s.upload(windows)
		s.upload(half)
		s.wait(day)
		s.upload(s.part("again", "a:failed"))
		rerun := excusing(s.part("again", "a"), "a")
		rerun.Origin.Attempt = 2
		s.upload(rerun)

		days := must(s, api.GetTrend, api.TrendIn{InSuite: shop})
		equal(t, "the days", each(days, func(d api.Day) string { return fmt.Sprint(d.Date.Day(), ":", d.Builds, d.Passed, d.Saved) }), "7:4 2 1 8:1 1 0")
		b := s.signedIn(model.RoleRead).shows(ok, "Pass rate 60% 3 of 5 builds", "Without quarantine 40%", "Builds saved 1 ", "Active 1 .* @cart 1")
		b.get("/suites/shop?days=1").shows(ok, "1 of 1 build ")
		b.get("/suites/shop?until=2030-01-07").shows(ok, "2 of 4 builds")
		b.get("/suites/shop?days=x").shows(http.StatusUnprocessableEntity, "a number from 1")
		b.get("/suites/shop/runs").shows(ok, "again linux · re-run Passed", "half linux Incomplete")
		b.get("/suites/shop/runs/half").shows(ok, "Blocked", "shard 2/2 of linux is missing")
		b.get("/suites/shop/runs/mixed").shows(ok, "Blocked 1 test: 0 passed")
		b.get("/suites/shop/runs/saved").shows(ok, "Passed with 1 quarantined failure", "on reports alone", "failed a cart Quarantined", "test-quarantine.json:3 Mute: a")
		b.get(b.get("/suites/shop/runs/again").find(`href="([^"]+)">Replaced`)).shows(ok, "no longer decides.* Blocked")
		s.wait(89 * day)
		s.signedIn(model.RoleRead).shows(ok, "as of that day", "3 of 5 builds")
	})
}

func TestFailingListAndItsExport(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		const hostile = "=cmd|<script>\x1b[31m;+1\u202e"
		var many []string
		for i := range 60 {
			many = append(many, fmt.Sprintf("t%02d:failed", i))
		}
		s.upload(s.part("r1", append(many, hostile+":failed")...))
		s.upload(excusing(s.part("r2", "t00", "t01:flaky", "t02:failed"), "t02"))
		b := s.signedIn(model.RoleManage)
		b.get("/suites/shop/failing?sort=name").shows(ok, "61 tests", "t00 cart 50% 2 1 1 0 Resolved", "t01 cart 50% 2 0 1 1", "t02 cart 100% .* Muted", "1–50 of 61", "!t49")
		equal(t, "markup from a name", strings.ContainsAny(b.body, "\x1b\u202e") || strings.Contains(b.body, "<script>"), false)
		b.get(b.find(`href="([^"]+)" rel="next"`)).shows(ok, "t49", "51–61 of 61")
		b.get("/suites/shop/failing?status=resolved&q=CART+t0").shows(ok, "2 tests")
		b.get("/suites/shop/failing?branch=other").shows(ok, "No test that fits")
		b.get("/suites/shop/failing?sort=size").shows(http.StatusUnprocessableEntity)

		rows, err := csv.NewReader(strings.NewReader(b.get("/suites/shop/failing.csv?sort=name&status=ongoing").body)).ReadAll()
		if err != nil || len(rows) != 60 {
			t.Fatalf("%v: %d rows", err, len(rows))
		}
		equal(t, "a name in a cell", rows[1][1], "'=cmd|<script>;'+1\ufffd")

		s.rule(api.NewRule{Target: api.Target{TestID: idOf("t02")}})
		b.get("/suites/shop/failing").post("/suites/shop/failing?q=t02", "recover", "test", idOf("t02")).
			shows(ok, "Ended 1 of", "test-quarantine.json:3 still matches", "1 test ")
	})
}

func TestRulesAndCandidates(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		s.upload(s.part("first", "well", "ill", "listed"))
		b := s.signedIn(model.RoleAdmin)
		b.get("/suites/shop/rules/new?q=ll").shows(ok, "well cart ill cart", "!Check the matches")
		b.get("/suites/shop/rules/new?q="+idOf("well")).shows(ok, "1 of the 3 tests", "!broad")
		b.get("/suites/shop/rules/new?branch=main").shows(ok, "broad", "3 of the 3 tests")
		b.get("/suites/shop/rules/new?branch=refs/heads/main").shows(http.StatusUnprocessableEntity, "is a ref")
		b.post("/suites/shop/rules/new?test="+idOf("well"), "create", "action", "delete").shows(http.StatusUnprocessableEntity, "field action")
		b.post("/suites/shop/rules/new?test="+idOf("well"), "create").shows(ok, "Expires Never")
		b.post("/suites/shop/tests/"+idOf("ill"), "state", "state", "skipped", "endsAt", "2030-01-23T00:00", "offset", "60").shows(ok, "Made the rule", "Skipped")
		b.post("/suites/shop/tests/"+idOf("ill"), "label", "add", "slow").shows(ok, "Labels slow")
		for n := range 15 {
			s.wait(day)
			s.upload(excusing(s.part(fmt.Sprint(n), "well", "listed", map[bool]string{true: "ill:failed", false: "ill"}[n == 9]), "listed"))
		}
		b = s.signedIn(model.RoleAdmin)
		b.get("/suites/shop/rules").shows(ok, "Candidates for release listed .* well .* Review active 3 expiring 2", "!ill .* Review active")
		b.get("/suites/shop/rules?source=manifest").shows(ok, "read-only", "!well")
		b.get("/suites/shop/tests/"+idOf("ill")).shows(ok, "15 passed, 0 flaky, 1 failed", "ill broke 1 attempt", "sickbay triage t1-")
		s.wait(day / 2)
		b = s.signedIn(model.RoleAdmin)
		b.get("/suites/shop/rules?status=expired").shows(ok, "ill Expired Skip", "!well")

		// What cannot be undone needs confirming.
		save := []string{"states", "skipped", "retentionDays", "90"}
		b.post("/suites/shop/settings", "save", save...).shows(http.StatusConflict, "that is 1 now")
		b.post("/suites/shop/settings", "save", "states", "muted", "states", "skipped", "retentionDays", "9").shows(http.StatusConflict, "deletes runs")
		b.get("/suites/shop/settings/automations").shows(ok, "Off", "!Turn it on")
		b.get("/suites/shop/settings/automations?monitor=failure-rate&rate=2.5").shows(ok, "Trusted runs replayed 16", "Turn it on, by failure-rate above 2.5%")
		b.post("/suites/shop/settings/automations?monitor=failure-rate&rate=2.5", "on").shows(ok, "On, by failure-rate", "Alarm 2.5")
		b.post("/suites/shop/settings/automations", "remove", "name", model.AutoQuarantine).shows(ok, "Off")
		b.post("/suites/shop/settings", "save", append(save, "confirm", "on")...).shows(ok, "Saved")
		b.get("/suites/shop/settings/audit").shows(ok, "mute well the suite no longer allows")
	})
}

func TestNamesStayWholeInAddresses(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		p := s.part("acme/ci#7?x=%41", "a:failed")
		p.Origin.Suite, p.Origin.Variant, p.Origin.URL = "acme/café & co", "os=linux&go 1", "javascript:alert(1)"
		s.upload(p)
		b := s.signedIn(model.RoleRead).get("/suites/" + url.PathEscape(p.Origin.Suite) + "/runs")
		b.get(b.find(`"lead"><a href="([^"]+)"`)).shows(ok, `Run acme/ci#7\?x=%41 os=linux&go 1`, "!Open in CI")
		b.get("/suites/shop/runs?branch=%00").shows(http.StatusUnprocessableEntity)
		b.get("/suites/shop/tests/%00").shows(http.StatusNotFound)
		b.get("/nowhere").shows(http.StatusNotFound)
	})
}

func TestListsAgreeWithTheGateOnShards(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		for key, c := range map[string]struct {
			first, second []string
			want          gate.Decision
		}{
			"twins":  {[]string{"a:failed"}, []string{"a"}, gate.Block},
			"unique": {[]string{"a:failed"}, []string{"aa"}, gate.Pass},
			"spare":  {[]string{"a"}, nil, gate.Pass},
			"empty":  {nil, nil, gate.Block},
		} {
			var evidence []*gate.RecordedPart
			for i, results := range [][]string{c.first, c.second} {
				p := excusing(s.part(key, results...), "a")
				p.Origin.Shard, p.ExitCode = result.NewShard(i+1, 2), new(0)
				for n := range p.Results {
					p.Results[n].Scope = fmt.Sprint("file", i)
				}
				s.upload(p)
				evidence = append(evidence, p.Evidence())
			}
			equal(t, key+", by the gate", gate.JudgeRun(evidence).Decision, c.want)
			equal(t, key, must(s, api.GetRun, api.RunIn{InSuite: shop, Run: key})[0].Verdict, c.want)
		}
	})
}
