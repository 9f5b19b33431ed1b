package gate_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

func failureOfLock() result.Part {
	failed := &result.Result{Test: result.Test{Scope: "cart", Path: []string{"lock"}}, Outcome: result.Failed}
	return result.Part{Report: result.Report{Results: []*result.Result{failed}}, Proof: result.ReportsAlone}
}

func TestARuleForSomeVariantsExcusesNothingInAnUnknownOne(t *testing.T) {
	onWindows := &rule.Rule{Selector: rule.Selector{Test: "lock", Variant: "*windows*"}, Action: rule.Mute}
	snapshot := rule.Snapshot{Rules: []*rule.Rule{onWindows}}

	if v := gate.Judge(failureOfLock(), snapshot.InVariant("windows")); v.Decision != gate.Pass {
		t.Errorf("in its variant: got %v", v.Reasons)
	}
	if v := gate.Judge(failureOfLock(), snapshot); v.Decision != gate.Block || !strings.Contains(v.Reasons[0].Advice, "not known") {
		t.Errorf("in an unknown variant: got %v", v.Reasons)
	}
}

func TestAnOfferCoversEveryVariantThatFailsInTheBuild(t *testing.T) {
	history := func(*result.Result) []rule.VariantTally {
		return []rule.VariantTally{{Variant: "linux", Passed: 20}, {Variant: "windows", Failed: 10, Passed: 10}}
	}
	for failing, want := range map[string]string{"windows": "*windows*", "windows linux": ""} {
		var parts []*gate.RecordedPart
		for variant := range strings.FieldsSeq(failing) {
			snapshot := rule.Snapshot{}.InVariant(variant)
			parts = append(parts, &gate.RecordedPart{Part: failureOfLock(), Origin: result.Origin{Variant: variant}, Snapshot: snapshot})
		}
		v := gate.JudgeBuild(parts, gate.Facts{NoHistory: true})
		v.NarrowOffers(history)
		if got := v.Reasons[0].Quarantine.Variant; got != want {
			t.Errorf("failing in %s: got %q, want %q", failing, got, want)
		}
	}
}
