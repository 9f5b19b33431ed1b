package server_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/access"
	"sickbay/internal/client"
	"sickbay/internal/triage"
	"sickbay/internal/wire"
)

// send makes a request by hand, and returns the status and body of its response.
func (s *site) send(method, path, token string, body []byte, headers ...string) (status int, text string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, bytes.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	if response.StatusCode >= 400 && response.Header.Get("Content-Type") != "application/problem+json" {
		s.Errorf("%s %s: status %d is not a problem's details: %s", method, path, response.StatusCode, data)
	}
	return response.StatusCode, string(data)
}

func marshal(tb testing.TB, value any) []byte {
	tb.Helper()
	data, err := wire.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// A row says who may call a route.
type row struct {
	role  wire.Role
	body  any
	query string
	// everywhere marks a route that needs a token for all suites, and filtered one that shows each token its own.
	everywhere, filtered bool
}

// TestEveryRouteAndRole fails for a route of the OpenAPI document that has no row.
func TestEveryRouteAndRole(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		part := s.part("r1", "a")
		s.upload(part)
		rule := s.rule(wire.NewRule{Target: wire.Target{Branch: "main"}})
		victim := must(s, wire.CreateToken, wire.CreateTokenIn{Body: wire.NewToken{Rights: wire.Rights{Role: wire.RoleRead, Suites: []string{"shop"}}}})
		target := wire.Target{TestID: idOf("a")}
		channel := wire.SetChannelIn{ChannelIn: wire.ChannelIn{InSuite: shop, Name: "team"}, Body: wire.NewChannel{Kind: wire.Slack, URL: "https://chat.invalid/hook"}}
		claim := wire.Claim{Test: triage.Ref{Scope: "cart", Path: []string{"a"}}, Owner: triage.Route{Role: triage.TestOwner}, Held: true, Here: true}
		note := wire.NewTriage{Note: triage.Note{Test: claim.Test, Classification: triage.Unresolved, Owner: claim.Owner, Runs: 1}}
		must(s, wire.AddTriage, wire.AddTriageIn{InSuite: shop, Body: note})
		must(s, wire.ClaimFix, wire.ClaimFixIn{InSuite: shop, Body: claim})
		rows := map[string]row{
			"GET /suites":                                     {role: wire.RoleRead, filtered: true},
			"GET /suites/{suite}":                             {role: wire.RoleRead},
			"GET /suites/{suite}/failing-tests":               {role: wire.RoleRead},
			"GET /suites/{suite}/parts/{id}":                  {role: wire.RoleRead},
			"GET /suites/{suite}/results":                     {role: wire.RoleRead},
			"GET /suites/{suite}/rules":                       {role: wire.RoleRead},
			"GET /suites/{suite}/runs":                        {role: wire.RoleRead},
			"GET /suites/{suite}/runs/{run}":                  {role: wire.RoleRead},
			"GET /suites/{suite}/snapshot":                    {role: wire.RoleRead},
			"GET /suites/{suite}/tests":                       {role: wire.RoleRead},
			"GET /suites/{suite}/tests/{test}/sightings":      {role: wire.RoleRead},
			"GET /suites/{suite}/triages":                     {role: wire.RoleRead},
			"GET /suites/{suite}/scorecard":                   {role: wire.RoleRead},
			"POST /suites/{suite}/triages":                    {role: wire.RoleUpload, body: note},
			"POST /suites/{suite}/verifications":              {role: wire.RoleUpload, body: claim},
			"PUT /suites/{suite}/tests/{test}/classification": {role: wire.RoleManage, body: wire.NewClass{Classification: triage.Broken}},
			"POST /suites/{suite}/tests/{test}/release":       {role: wire.RoleManage, body: wire.Grace{}},
			"GET /suites/{suite}/health":                      {role: wire.RoleRead},
			"GET /suites/{suite}/causes":                      {role: wire.RoleRead},
			"GET /suites/{suite}/alarms":                      {role: wire.RoleRead},
			"GET /suites/{suite}/channels":                    {role: wire.RoleRead},
			"GET /suites/{suite}/deliveries":                  {role: wire.RoleRead},
			"POST /suites/{suite}/backtests":                  {role: wire.RoleRead, body: wire.Trials{}},
			"POST /suites/{suite}/evaluations":                {role: wire.RoleManage},
			"PUT /suites/{suite}/channels/{name}":             {role: wire.RoleAdmin, body: channel.Body},
			"DELETE /suites/{suite}/channels/{name}":          {role: wire.RoleAdmin},
			"GET /rules/{id}":                                 {role: wire.RoleRead},
			"GET /audit":                                      {role: wire.RoleRead, query: "?suite=shop"},
			"POST /suites/{suite}/baselines":                  {role: wire.RoleRead, body: wire.BaselineFor{Origin: part.Origin}},
			"POST /suites/{suite}/earlier-builds":             {role: wire.RoleRead, body: wire.EarlierBuildsFor{Origin: part.Origin}},
			"POST /suites/{suite}/rule-previews":              {role: wire.RoleRead, body: target},
			"POST /suites/{suite}/track-records":              {role: wire.RoleRead, body: wire.TrackQuery{Days: 14}},
			"POST /suites/{suite}/starts":                     {role: wire.RoleUpload, body: wire.Start{ID: "p-2", Origin: part.Origin}},
			"POST /suites/{suite}/plans":                      {role: wire.RoleUpload, body: wire.PlanFor{Run: "r2", Shards: 2}},
			"POST /suites/{suite}/parts":                      {role: wire.RoleUpload, body: part},
			"POST /suites/{suite}/rules":                      {role: wire.RoleManage, body: target},
			"POST /rules/{id}/deactivation":                   {role: wire.RoleManage, body: wire.Why{}},
			"PUT /suites/{suite}/tests/{test}/state":          {role: wire.RoleManage, body: wire.NewState{State: wire.Muted}},
			"PATCH /suites/{suite}/tests/{test}/labels":       {role: wire.RoleManage, body: wire.LabelEdit{Add: []string{"slow"}}},
			"PATCH /suites/{suite}":                           {role: wire.RoleAdmin, body: wire.SuiteEdit{Settings: wire.Settings{RetentionDays: new(30)}}},
			"GET /tokens":                                     {role: wire.RoleAdmin, filtered: true},
			"POST /tokens":                                    {role: wire.RoleAdmin, body: wire.Rights{Role: wire.RoleRead, Suites: []string{"shop"}}},
			"POST /tokens/{id}/revocation":                    {role: wire.RoleAdmin, body: wire.Why{}},
			"GET /members":                                    {role: wire.RoleAdmin, filtered: true},
			"PUT /members/{who}":                              {role: wire.RoleAdmin, query: "?suite=shop", body: wire.NewRole{Role: wire.RoleRead}},
			"DELETE /members/{who}":                           {role: wire.RoleAdmin, query: "?suite=shop"},
			"GET /suites/{suite}/trend":                       {role: wire.RoleRead},
			"GET /export":                                     {role: wire.RoleAdmin, everywhere: true},
			"GET /backup":                                     {role: wire.RoleAdmin, everywhere: true},
			"POST /import":                                    {role: wire.RoleAdmin, everywhere: true, body: []wire.Item{{Rule: &rule}}},
		}
		equal(t, "the routes", strings.Join(routes(s), "\n"), strings.Join(slices.Sorted(maps.Keys(rows)), "\n"))

		fill := strings.NewReplacer("{suite}", "shop", "{run}", "r1", "{test}", idOf("a"), "{name}", "team", "{who}", "group:qa",
			"parts/{id}", "parts/"+part.ID, "rules/{id}", "rules/"+rule.ID, "tokens/{id}", "tokens/"+victim.ID)
		try := func(route, token string) (int, string) {
			method, path, _ := strings.Cut(route, " ")
			if method == http.MethodDelete {
				must(s, wire.SetChannel, channel)
				must(s, wire.SetMember, wire.SetMemberIn{MemberIn: wire.MemberIn{Who: "group:qa", Suite: "shop"}, Body: wire.NewRole{Role: wire.RoleRead}})
			}
			var body []byte
			if rows[route].body != nil {
				body = marshal(t, rows[route].body)
			}
			return s.send(method, wire.Prefix+fill.Replace(path)+rows[route].query, token, body)
		}
		for _, token := range []string{"", "guessed"} {
			for route := range rows {
				status, _ := try(route, token)
				equal(t, route+" with the token "+token, status, http.StatusUnauthorized)
			}
		}
		for _, role := range wire.Roles {
			for _, suites := range [][]string{nil, {"shop"}, {"blog"}} {
				rights := wire.Rights{Role: role, Suites: suites}
				token := s.token(rights)
				for _, route := range slices.Sorted(maps.Keys(rows)) {
					status, text := try(route, token)
					checkAnswer(t, route, rows[route], rights, status, text)
				}
			}
		}
	})
}

func checkAnswer(t *testing.T, route string, r row, rights wire.Rights, status int, text string) {
	t.Helper()
	want, stranger := http.StatusOK, slices.Contains(rights.Suites, "blog")
	switch {
	case slices.Index(wire.Roles, rights.Role) < slices.Index(wire.Roles, r.role), r.everywhere && rights.Suites != nil:
		want = http.StatusForbidden
	case stranger && strings.Contains(route, " /rules/"):
		want = http.StatusNotFound
	case stranger && !r.filtered:
		want = http.StatusForbidden
	}
	if status != want || status == http.StatusOK && stranger && strings.Contains(text, "shop") {
		t.Errorf("%s as %s in %s: got %d, want %d: %.200s", route, rights.Role, rights.Reach(), status, want, text)
	}
}

func routes(s *site) (all []string) {
	var document struct {
		Paths map[string]map[string]any `json:"paths"`
	}
	if _, text := s.send("GET", wire.Prefix+"/openapi.json", "", nil); wire.Unmarshal([]byte(text), &document) != nil {
		s.Fatalf("the OpenAPI document is %.200s", text)
	}
	for path, methods := range document.Paths {
		for method := range methods {
			all = append(all, strings.ToUpper(method)+" "+strings.TrimPrefix(path, wire.Prefix))
		}
	}
	slices.Sort(all)
	return all
}

func TestTokens(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		status := func(token string) int { status, _ := s.send("GET", "/metrics", token, nil); return status }
		create := func(r wire.Rights) wire.CreatedToken {
			return must(s, wire.CreateToken, wire.CreateTokenIn{Body: wire.NewToken{Rights: r}})
		}
		brief, revoked := create(wire.Rights{Role: wire.RoleRead, EndsAt: epoch.Add(day)}), create(wire.Rights{Role: wire.RoleRead})
		equal(t, "a live token", status(brief.Secret), http.StatusOK)
		must(s, wire.RevokeToken, wire.RevokeIn{ID: revoked.ID})
		s.wait(day)
		for _, token := range []string{brief.Secret, revoked.Secret, ""} {
			equal(t, "a dead token", status(token), http.StatusUnauthorized)
		}
		for _, path := range []string{"/tokens", "/audit", "/export", "/backup"} {
			if _, text := s.send("GET", wire.Prefix+path, s.secret, nil); strings.Contains(text, brief.Secret) || !strings.Contains(text, brief.ID) {
				t.Errorf("%s has a token's secret, or lacks its ID", path)
			}
		}

		// An admin of one suite can make no token that reaches further, nor read the log of all.
		local := client.New(s.url, s.token(wire.Rights{Role: wire.RoleAdmin, Suites: []string{"shop"}}))
		for _, suites := range [][]string{nil, {"shop", "blog"}, {""}} {
			_, err := client.Call(t.Context(), local, wire.CreateToken, wire.CreateTokenIn{Body: wire.NewToken{Rights: wire.Rights{Role: wire.RoleRead, Suites: suites}}})
			equal(t, "a wider token", wire.StatusOf(err), http.StatusForbidden)
		}
		_, err := client.Call(t.Context(), local, wire.ListAudit, wire.ListAuditIn{})
		equal(t, "the whole log", wire.StatusOf(err), http.StatusForbidden)
	})
}

func TestFirstToken(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		ensure := func(secret string) string {
			added, err := access.Service{Store: s.db, Now: s.now}.EnsureAdmin(t.Context(), secret)
			if err != nil {
				t.Fatal(err)
			}
			if added != "" {
				s.admin = client.New(s.url, added)
			}
			return added
		}
		revokeOwn := func() {
			tokens := must(s, wire.ListTokens, wire.Paging{}).Items
			must(s, wire.RevokeToken, wire.RevokeIn{ID: tokens[len(tokens)-1].ID})
		}
		equal(t, "beside an admin", ensure("chosen"), "")
		revokeOwn()
		equal(t, "with no admin", ensure("chosen"), "chosen")
		revokeOwn()
		equal(t, "a revoked token", ensure("chosen"), "")
		equal(t, "a random token", len(ensure("")), len("sickbay_")+48)
	})
}

func TestPublicSnapshot(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		r := s.rule(wire.NewRule{Target: wire.Target{TestID: idOf("a")}, Terms: wire.Terms{Reason: "private", Owner: "private", Issue: "private"}})
		must(s, wire.UpdateSuite, wire.UpdateSuiteIn{InSuite: shop, Body: wire.SuiteEdit{Settings: wire.Settings{PublicSnapshot: new(true)}}})
		status, text := s.send("GET", wire.Prefix+"/suites/shop/snapshot", "", nil)
		if status != http.StatusOK || !strings.Contains(text, r.ID) || strings.Contains(text, "private") || strings.Contains(text, "ada (") {
			t.Errorf("got %d %s", status, text)
		}
		for _, path := range []string{"/suites/shop/rules", "/suites/blog/snapshot"} {
			status, _ = s.send("GET", wire.Prefix+path, "", nil)
			equal(t, path, status, http.StatusUnauthorized)
		}
	})
}
