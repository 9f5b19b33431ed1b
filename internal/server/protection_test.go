package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store/storetest"
)

var criticalPolicy = &rule.Protection{Tags: []string{"@critical"}, Paths: []string{"payments"}, Days: 3}

// protectedPart is a run of main in which "tagged" is protected by a tag, and "placed" by its file.
func (s *site) protectedPart(run string) *partfile.Part {
	p := s.part(run, "tagged:flaky", "placed:flaky", "z")
	p.Results[0].Tags = []string{"@critical"}
	p.Results[1].File = "payments/cart.js"
	p.Rules.Protection = criticalPolicy
	p.Owners = map[string][]string{"cart": {"@payments"}}
	return p
}

// strippedPart is a run of main in which neither test is protected.
func (s *site) strippedPart(run string) *partfile.Part {
	p := s.protectedPart(run)
	p.Results[0].Tags = nil
	p.Results[1].File = "misc/cart.js"
	return p
}

// seesProtection asks all that reads a test's tags or file whether the two tests are protected. A rule with no end covers both.
func (s *site) seesProtection(step string, protected bool) {
	s.Helper()
	vendor := s.foreigner("Bearer %s", model.RoleUpload, false)
	muted := vendor.send("GET"+analytics+"/tests/muted?branch=main", "", 200, "")
	const ask = `{"identifier": %q, "branch": "main", "parallelism": 1, "tests": {"files": [{"path": "cart"}]}}`
	plan := vendor.send("POST"+analytics+"/test_plan", fmt.Sprintf(ask, step), 200, "")
	listed := must(s, api.ListTests, api.ListTestsIn{InSuite: shop, Branch: "main", State: model.Muted}).Items
	must(s, api.Evaluate, shop)
	automatic := s.active()

	smart := s.foreigner("Bearer v1:acme/shop:%s", model.RoleUpload, false)
	const build = `{"buildNumber": "b", "lineage": "main", "commitHashes": [{"commitHash": "abc"}]}`
	smart.send("POST"+intake+"/builds", build, 200, "")
	for name, results := range map[string]string{"tagged": "tagged! placed z", "placed": "tagged placed! z"} {
		session := smart.session(`{"flavors": {"subset": "true"}}`, results, results)
		verdict := smart.send(fmt.Sprint("GET", intake, "/gate?session-id=", session), "", 200, "")
		for reader, quarantined := range map[string]bool{
			"the list of muted tests": strings.Contains(muted, name),
			"the test plan":           strings.Contains(plan, name),
			"the list of tests":       slices.ContainsFunc(listed, func(t api.Test) bool { return t.Name == name }),
			"the automation":          strings.Contains(automatic, "automatic mute "+name),
			"the gate of Smart Tests": strings.Contains(verdict, "PASSED"),
		} {
			equal(s, fmt.Sprintf("%s: whether %s quarantines %s", step, reader, name), quarantined, !protected)
		}
		create := api.CreateRuleIn{InSuite: shop, Body: api.NewRule{Target: api.Target{TestID: idOf(name)}}}
		mute := api.SetStateIn{InTest: api.InTest{InSuite: shop, Test: idOf(name)}, Body: api.NewState{State: model.Muted}}
		if protected {
			refused(s, api.CreateRule, create, http.StatusUnprocessableEntity, "is protected")
			refused(s, api.SetState, mute, http.StatusUnprocessableEntity, "is protected")
		} else {
			must(s, api.CreateRule, create)
			must(s, api.SetState, mute)
		}
	}
}

func TestOnlyTheDefaultBranchEndsProtection(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.protectedPart("r1"))
		s.rule(api.NewRule{Target: api.Target{Branch: "main"}})
		s.automate(byEvidence)

		pull := onPullRequest(s.strippedPart("pull"))
		pull.Rules.Protection = &rule.Protection{}
		pull.Owners = map[string][]string{"cart": {"@someone"}}
		s.upload(pull)
		s.seesProtection("after a pull request", true)
		equal(t, "the owner", must(s, api.ListTests, api.ListTestsIn{InSuite: shop}).Items[0].Owners[0], "@payments")

		dirty := s.strippedPart("dirty")
		dirty.Origin.Dirty = true
		dirty.Results[0].Project = "new"
		s.upload(dirty)
		topic := s.strippedPart("topic")
		topic.Origin.Branch = "topic"
		s.upload(topic)
		s.seesProtection("after an untrusted run of main, and a trusted one of another branch", true)

		s.upload(s.strippedPart("r2"))
		s.seesProtection("once main has dropped it", false)

		s.upload(s.protectedPart("r3"))
		s.seesProtection("once main has it again", true)
	})
}

func TestProtectionWithoutRunsOfTheDefaultBranch(t *testing.T) {
	t.Parallel()
	s := newSite(t, storetest.SQLite(t))
	first := onPullRequest(s.protectedPart("first"))
	first.Results[2].Params = "[1]"
	first.Results[2].Tags = []string{"@critical"}
	s.upload(first)
	s.upload(onPullRequest(s.strippedPart("second")))

	family := result.Test{Scope: "cart", Path: []string{"z"}}.ID()
	for _, id := range []string{idOf("tagged"), idOf("placed"), family} {
		n := api.NewRule{Target: api.Target{TestID: id}, Terms: api.Terms{Protection: criticalPolicy}}
		refused(s, api.CreateRule, api.CreateRuleIn{InSuite: shop, Body: n}, http.StatusUnprocessableEntity, "is protected")
	}
}
