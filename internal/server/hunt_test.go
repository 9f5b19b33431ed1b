package server_test

import (
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// find returns the note of a scheduled hunt on main, which found that the test a fails as it does in the site's parts.
func (s *site) find() api.AddTriageIn {
	origin := s.part("hunt").Origin
	origin.Event = result.EventSchedule
	note := triage.Note{
		Test:           triage.Ref{Scope: "cart", Path: []string{"a"}},
		Classification: triage.OrderDependence,
		Failure:        triage.Lead{Kind: triage.OtherError, Message: "a broke"},
		Owner:          triage.Route{Role: triage.TestOwner},
		Runs:           4,
	}
	return api.AddTriageIn{InSuite: shop, Body: api.NewTriage{Note: note, HuntedIn: &origin}}
}

func (s *site) flakyList() string {
	s.Helper()
	unwell := must(s, api.ListHealth, api.ListHealthIn{InSuite: shop}).Items
	return each(unwell, func(h api.TestHealth) string { return h.Name + ": " + h.Evidence })
}

func TestAFindOnTheTrunkIsEvidenceAndNoFailure(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		rate := model.Automation{Name: "rate", Monitor: health.Monitor{Kind: health.ByFailureRate, LeastExecutions: 1}}
		rate.OnAlarm = byEvidence.OnAlarm
		s.automate(byEvidence, rate)

		const listed = "a: both failed and passed in a hunt on commit at-hunt, once in 30 days"
		for range 2 {
			must(s, api.AddTriage, s.find())
			s.wait(day)
		}
		equal(t, "the flaky list before any run", s.flakyList(), listed)
		equal(t, "the list after an export and an import", importedCopy(t, s).flakyList(), listed)
		s.chores()
		equal(t, "the rules, while the test's tags are not known", s.active(), "")

		s.push("passed")
		must(s, api.Evaluate, shop)
		equal(t, "its health", s.health(), health.Flaky)
		equal(t, "the rules, of which none is by rate", s.active(), "[automatic mute a, on evidence]")
		equal(t, "the failures by cause", len(must(s, api.ListCauses, api.ListCausesIn{InSuite: shop}).Items), 0)

		otherFailure := s.part("other", "a:failed", "y", "z")
		otherFailure.Rewrite(func(text string) string { return strings.ReplaceAll(text, "a broke", "something else") })
		equal(t, "whether another kind of failure passes", s.job(onPullRequest(otherFailure)) == "pass", false)
		equal(t, "its first failure of that kind", s.push("failed"), "pass")

		s.wait(31 * day)
		equal(t, "the flaky list a month later", s.flakyList(), "")
	})
}

func TestWhichFindsAreNoEvidence(t *testing.T) {
	s := onSQLite(t)
	for name, change := range map[string]func(*api.NewTriage){
		"a pull request's": func(n *api.NewTriage) { n.HuntedIn.Event = result.EventPullRequest },
		"a dirty tree's":   func(n *api.NewTriage) { n.HuntedIn.Dirty = true },
		"a branch's":       func(n *api.NewTriage) { n.HuntedIn.Branch = "topic" },
		"a laptop's":       func(n *api.NewTriage) { n.HuntedIn.Event = "" },
		"a broken test's":  func(n *api.NewTriage) { n.Classification = triage.Broken },
		"a plain triage":   func(n *api.NewTriage) { n.HuntedIn = nil },
	} {
		in := s.find()
		in.Body.IsEvidence = true
		change(&in.Body)
		equal(t, "whether "+name+" counts", must(s, api.AddTriage, in).IsEvidence, false)
	}

	untrusted := client.New(s.url, s.token(model.Rights{Name: "pulls", Role: model.RoleUpload}))
	if note, err := client.Call(t.Context(), untrusted, api.AddTriage, s.find()); err != nil || note.IsEvidence {
		t.Errorf("with an untrusted token: got %v, and the error %v", note.IsEvidence, err)
	}
	equal(t, "the flaky list", s.flakyList(), "")
}
