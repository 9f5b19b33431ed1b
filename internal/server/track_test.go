package server_test

import (
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/prune"
)

func TestWhichEntriesCanGo(t *testing.T) {
	// A test has a letter for each day: passed, failed, passed on a retry, apart, failed apart, cached, skipped, or absent.
	// The window has the last four days, or eight for a protected test.
	tests := []struct{ name, days, want string }{
		{"well", "ffffffffpppp", "remove passed throughout 4 days"},
		{"new", "........pppp", "keep unbroken record only since 2030-01-15"},
		{"forgotten", "p........ppp", "keep unbroken record"},
		{"seldom", "pppppppp.p.p", "keep has 2 of the 3 passes"},
		{"retried", "pppppppprppp", "keep failed in 1 of 4 executions, last on 2030-01-15"},
		{"lane", "ppppppppaaaa", "keep apart from its suite"},
		{"lately", "aaaaaaaapppp", "keep unbroken record"},
		{"failsApart", "ppppppppFppp", "keep failed in 1 of 4"},
		{"cached", "ppppppppcccc", "keep cached"},
		{"skipped", "ppppppppssss", "keep skipped"},
		{"gone", "pppppppp....", "keep no trusted run"},
		{"broken", "pppppppppfFf", "defect its last 3 executions"},
		{"unlucky", "pppppppp..ff", "keep failed in 2 of 2"},
		{"guarded", "ppppppfppppp", "keep failed in 1 of 8"},
		{"guardedWell", "fffppppppppp", "remove throughout 8 days"},
		{"projects", "pppppppppppp", "keep in webkit failed"},
		{"suites", "pppppppppppp", "keep failed in 1 of 1"},
		// After a slash come its days in a second variant.
		{"brokenThere", "pppppppppppp/ffffffffffff", "defect on windows failed each of its last 4"},
		{"brokenBefore", "pppppppppppp/.....fff....", "defect on windows failed each of its last 3"},
		{"flakyBefore", "pppppppppppp/.....pfp....", "keep on windows failed in 1 of 3"},
		{"onlyBefore", "............/.......f....", "keep on windows failed in 1 of 1"},
		{"fixedThere", "pppppppppppp/ffffffff..p.", "remove passed throughout"},
		{"renamed", "........pppp/pppppppp....", "remove passed throughout"},
	}
	onEachDatabase(t, func(t *testing.T, s *site) {
		untrusted := client.New(s.url, s.token(model.Rights{Role: model.RoleUpload}))
		for n := range len(tests[0].days) {
			p, windows := s.part(fmt.Sprint("r", n)), s.part(fmt.Sprint("r", n))
			windows.Origin.Variant = "windows"
			for _, test := range tests {
				addDay(test.name, test.days, n, p, windows)
			}
			s.upload(p)
			s.upload(windows)
			s.wait(day)
		}
		s.wait(-day / 2)
		other, topic := s.part("other", "suites:failed"), s.part("topic", "well:failed")
		other.Origin.Suite, topic.Origin.Branch = "blog", "topic"
		for _, p := range []*partfile.Part{other, topic, s.part("webkit", "projects:failed@webkit")} {
			s.upload(p)
		}
		if _, err := client.Call(t.Context(), untrusted, api.UploadPart, api.UploadIn{InSuite: shop, Body: s.part("forged", "well:failed", "gone")}); err != nil {
			t.Fatal(err)
		}

		var entries []string
		for _, test := range tests {
			entries = append(entries, fmt.Sprintf(`{"test": %q, "expiresOn": "2030-01-22"}`, test.name))
		}
		m := manifest.Parse("m.json", []byte(`{"policy": {"prune": {"days": 4, "minExecutions": 3}, "protected": {"tags": ["@pay"], "maxExpiryDays": 7}},
			"entries": [`+strings.Join(entries, ",")+"]}"))
		survey := trackrecord.Survey{Requirements: m.Policy.Prune, Protected: m.Policy.Protected, Suites: []string{"blog", "shop"}}
		survey.Ask = prune.AskHistory(t.Context(), untrusted) // with the role that OIDC gives
		var subjects []trackrecord.Subject
		for _, e := range m.Entries {
			subjects = append(subjects, trackrecord.Subject{Selector: e.Selector})
		}
		records, err := survey.Records(subjects)
		if err != nil || len(records) != len(tests) {
			t.Fatalf("got the records of %d entries, %v", len(records), err)
		}
		for i, test := range tests {
			got, gotWhy := trackrecord.Judge(records[i], survey.Requirements)
			if action, why, _ := strings.Cut(test.want, " "); string(got) != action || !strings.Contains(gotWhy, why) {
				t.Errorf("got %s: %s, want %s", got, gotWhy, test.want)
			}
		}
	})
}

func addDay(name, days string, n int, variants ...*partfile.Part) {
	for i, letters := range strings.Split(days, "/") {
		if letters[n] != '.' {
			variants[i].Results = append(variants[i].Results, lettered(name, string(letters[n])))
		}
	}
}

func lettered(name, letter string) partfile.Result {
	r := partfile.Result{
		Case:    result.Case{Scope: "cart", Path: []string{name}},
		Outcome: map[string]result.Outcome{"p": result.Passed, "a": result.Passed, "c": result.Passed, "r": result.Flaky, "s": result.Skipped}[letter],
		Apart:   letter == "a" || letter == "F", Cached: letter == "c",
	}
	if strings.HasPrefix(name, "guarded") {
		r.Tags = []string{"@pay"}
	}
	return r
}
