package health_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/health"
)

func TestCheckMonitor(t *testing.T) {
	for _, kind := range []health.MonitorKind{
		health.ByEvidence, health.ByPassOnRetry, health.ByTransitions, health.ByFailureRate, health.ByBreakage,
	} {
		if err := (health.Monitor{Kind: kind}).WithDefaults().Check(); err != nil {
			t.Errorf("the defaults of %s are refused: %v", kind, err)
		}
	}

	for complaint, monitor := range map[string]health.Monitor{
		`its monitor is "luck"`:         {Kind: "luck"},
		"percentages":                   {Kind: health.ByFailureRate, Alarm: new(100.0)},
		"counts":                        {Kind: health.ByTransitions, Alarm: new(2.0), Recover: new(2.0)},
		"only for the monitor failure":  {Kind: health.ByEvidence, LeastExecutions: 5},
		"only for the monitor evidence": {Kind: health.ByBreakage, TrustRecord: true},
		"not a branch's name":           {Kind: health.ByEvidence, ExceptBranches: []string{"refs/heads/main"}},
	} {
		if err := monitor.WithDefaults().Check(); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}
