package server_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/tracker/github"
	"sickbay/internal/tracker/github/githubtest"
)

type claims = map[string]any

func TestOIDC(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		issuer := githubtest.New(t)
		trust := api.UpdateSuiteIn{InSuite: shop, Body: api.SuiteEdit{Settings: api.Settings{Trusts: []api.Trust{{Issuer: issuer.URL, RepositoryID: "42", Audience: s.url}}}}}
		_, err := client.Call(t.Context(), client.New(s.url, s.token(model.Rights{Role: model.RoleAdmin, Suites: []string{"shop"}})), api.UpdateSuite, trust)
		equal(t, "a new issuer, from one suite's admin", api.StatusOf(err), http.StatusForbidden)
		must(s, api.UpdateSuite, trust)

		job := client.New(s.url, "")
		job.Identify = func(ctx context.Context, audience string) (string, error) {
			return github.IDToken(ctx, issuer.URL+"/token?api-version=2", githubtest.ReadToken, audience)
		}
		push := claims{"repository_id": "42", "event_name": "push", "ref": "refs/heads/main", "exp": epoch.Add(5 * time.Minute).Unix()}
		as := func(changes claims) {
			issuer.With(func(state *githubtest.State) { state.Claims = maps.Clone(push); maps.Copy(state.Claims, changes) })
		}
		gitlab := func(ref, kind, source, protected string) claims {
			return claims{"repository_id": "", "event_name": "", "project_id": "42", "ref": ref, "ref_type": kind, "pipeline_source": source, "ref_protected": protected}
		}
		// Each part says that it is of a push to main.
		for _, c := range []struct {
			claims claims
			want   string
		}{
			{nil, "main push true"},
			{claims{"event_name": "schedule"}, "main schedule true"},
			{claims{"event_name": "merge_group", "ref": "refs/heads/gh-readonly-queue/main/pr-7-f00"}, "main merge-queue true"},
			{claims{"ref": "refs/heads/release", "ref_protected": "true"}, "release push true"},
			{claims{"ref": "refs/heads/topic"}, "topic push false"},
			{claims{"ref": "refs/heads/gh-readonly-queue/main/pr-7-f00"}, "gh-readonly-queue/main/pr-7-f00 push false"},
			{claims{"ref": "refs/tags/main", "ref_type": "tag"}, " push false"},
			{claims{"event_name": "workflow_dispatch"}, "main  false"},
			{claims{"event_name": "pull_request", "ref": "refs/pull/7/merge", "head_ref": "main"}, "main pull-request false"},
			{claims{"event_name": "pull_request_target", "head_ref": "main", "ref_protected": "true"}, "fork:main pull-request false"},
			{gitlab("main", "branch", "push", "true"), "main push true"},
			{gitlab("main", "tag", "push", "true"), " push false"},
			{gitlab("topic", "branch", "merge_request_event", "true"), "topic pull-request false"},

			{claims{"repository_id": "43"}, "401"},
			{claims{"aud": "https://elsewhere.example.com"}, "401"},
			{claims{"iss": issuer.URL + "/other"}, "401"},
			{claims{"exp": epoch.Add(-time.Second).Unix()}, "401"},
		} {
			as(c.claims)
			r, err := client.Call(t.Context(), job, api.UploadPart, api.UploadIn{InSuite: shop, Body: s.part("r", "a")})
			got := fmt.Sprint(r.Origin.Branch, " ", r.Origin.Event, " ", r.Trusted)
			if err != nil {
				got = fmt.Sprint(api.StatusOf(err))
			}
			equal(t, fmt.Sprint(c.claims), got, c.want)
		}

		as(nil)
		release := s.part("nightly", "a")
		release.Origin.Branch, release.Origin.OtherCommit = "release", true
		receipt, err := client.Call(t.Context(), job, api.UploadPart, api.UploadIn{InSuite: shop, Body: release})
		equal(t, "a job of main that checked out another commit", fmt.Sprintln(receipt.Origin.Branch, receipt.Trusted, err), "release false <nil>\n")

		_, err = client.Call(t.Context(), job, api.CreateRule, api.CreateRuleIn{InSuite: shop, Body: api.NewRule{Target: api.Target{Branch: "main"}}})
		equal(t, "making a rule", api.StatusOf(err), http.StatusForbidden)
		_, err = client.Call(t.Context(), job, api.GetSuite, api.InSuite{Suite: "blog"})
		equal(t, "another suite", api.StatusOf(err), http.StatusForbidden)
		relayed := s.part("r", "a")
		relayed.Origin.Branch = "topic"
		_, err = client.Call(t.Context(), job, api.UploadPart, api.UploadIn{InSuite: shop, Relayed: true, Vouched: true, Body: relayed})
		equal(t, "another branch's part", api.StatusOf(err), http.StatusForbidden)

		push["aud"] = s.url
		good, other := issuer.Sign(push), issuer.Sign(claims{})
		for token, want := range map[string]int{good: 200, good[:strings.LastIndex(good, ".")] + other[strings.LastIndex(other, "."):]: 401} {
			status, _ := s.send("GET", api.Prefix+"/suites/shop", token, nil)
			equal(t, "a token, and the same with another's signature", status, want)
		}
	})
}
