package server_test

import (
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/triage"
)

func TestTheServerStripsAWholeNote(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		const text = "--db=postgres://app:CANARY@db"
		note := triage.Note{
			Test: triage.Ref{Path: []string{"a"}}, Classification: triage.Unresolved, Owner: triage.Route{Role: triage.TestOwner},
			Findings:    []triage.Finding{{Summary: text, Command: []string{"pytest", text, "--token", "CANARY"}}},
			Differences: []triage.Difference{{Failing: text, Passing: text}},
			Failure:     triage.Lead{Kind: triage.OtherError, Message: text},
			SeedReplay:  []string{text}, Environment: []string{text}, FailedCases: []string{text}, Polluters: []string{text},
			Action: text, Reproduce: text, Verify: text, Quarantine: text, Stopped: text,
		}
		stored, err := jsoncodec.Marshal(must(s, api.AddTriage, api.AddTriageIn{InSuite: shop, Body: api.NewTriage{Note: note}}))
		if err != nil || strings.Contains(string(stored), "CANARY") || !strings.Contains(string(stored), "app:[redacted]@db") {
			t.Errorf("got %s, %v", stored, err)
		}
	})
}
