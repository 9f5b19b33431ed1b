package partfile_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// read returns a part with a quarantined failure and a pass, and with some more members.
func read(t *testing.T, members string) *partfile.Part {
	t.Helper()
	text := `{"id": "p-1", "origin": {"suite": "shop", "run": "1", "started": "2030-01-07T11:00:00Z"},
		"inForce": {"rules": [{"test": "pays", "action": "mute", "source": "q-1"}]},
		"outcomes": [{"path": ["pays"], "outcome": "failed"}, {"path": ["adds"], "outcome": "passed"}], ` + members + `}`
	var p partfile.Part
	if err := jsoncodec.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	return &p
}

func marshal(t *testing.T, value any) string {
	t.Helper()
	data, err := jsoncodec.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func firstReason(p *partfile.Part) gate.ReasonKind {
	recorded := p.Evidence()
	if reasons := gate.Judge(recorded.Part, recorded.Snapshot).Reasons; len(reasons) > 0 {
		return reasons[0].Kind
	}
	return ""
}

func TestVersionOneIsOneExecution(t *testing.T) {
	for members, want := range map[string]gate.ReasonKind{
		`"exitCode": 0, "proof": "muted"`:                            "",
		`"exitCode": 1, "proof": "muted"`:                            gate.KindExitCode,
		`"exitCode": 1, "proof": "confirmed"`:                        "",
		`"exitCode": 100, "proof": "reports"`:                        gate.KindExitCode,
		`"exitCode": 100, "failureCodes": [100], "proof": "reports"`: "",
		`"exitCode": 1, "proof": "unconsented"`:                      gate.KindUnproven,
		`"proof": "none", "unproven": "It did not finish."`:          gate.KindUnproven,
	} {
		p := read(t, `"sickbayPart": 1, `+members)
		recorded := p.Evidence()
		if !reflect.DeepEqual(recorded.Executions, []result.Execution{recorded.AsExecution()}) {
			t.Errorf("%s: got the executions %+v", members, recorded.Executions)
		}
		if got := firstReason(p); got != want {
			t.Errorf("%s: the first reason is %q, want %q", members, got, want)
		}
		if again := partfile.New(p.ID, recorded); again.Executions != nil {
			t.Errorf("%s: written again, it lists %+v", members, again.Executions)
		}
	}
}

func TestExecutionsComeBackWhole(t *testing.T) {
	for _, executions := range []string{
		`[{"runner":"go","exitCode":1,"recovered":1}]`,
		`[{"runner":"jest","outcomes":[0]},{"runner":"pytest","label":"py312","outcomes":[1]}]`,
		`[{"runner":"jest"},{"runner":"jest","outcomes":[]}]`,
		`[{"exitCode":100,"failureCodes":[100],"countsFailures":true,"proof":"none","unproven":"Why."}]`,
	} {
		p := read(t, `"sickbayPart": 2, "proof": "muted", "executions": `+executions)
		if got := marshal(t, partfile.New(p.ID, p.Evidence()).Executions); got != executions {
			t.Errorf("got  %s\nwant %s", got, executions)
		}
	}
}

func TestConsentReachesExecutions(t *testing.T) {
	for members, want := range map[string]gate.ReasonKind{
		`"proof": "unconsented", "executions": [{"runner": "reports"}]`: "",
		`"proof": "muted", "executions": [{"proof": "unconsented"}]`:    "",
		`"proof": "unconsented", "executions": [{"proof": "none"}]`:     gate.KindUnproven,
		`"proof": "none"`: gate.KindUnproven,
	} {
		p := read(t, `"sickbayPart": 2, `+members)
		if got := firstReason(p); got != gate.KindUnproven {
			t.Errorf("%s: without consent, the first reason is %q", members, got)
		}
		partfile.Consent([]*partfile.Part{p})
		if got := firstReason(p); got != want {
			t.Errorf("%s: the first reason is %q, want %q", members, got, want)
		}
	}
}

func TestMoveResults(t *testing.T) {
	executions := []partfile.Execution{{Results: []int{0, 1}}, {Results: []int{}}, {Results: nil}}
	moved := partfile.MoveResults(executions, []int{2, 0, 1})
	if got, want := marshal(t, moved), `[{"outcomes":[0,2]},{"outcomes":[]},{}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !slices.Equal(executions[0].Results, []int{0, 1}) {
		t.Errorf("the original has become %v", executions[0].Results)
	}
}

func TestCheck(t *testing.T) {
	for members, want := range map[string]string{
		`"sickbayPart": 1`: "",
		`"sickbayPart": 2, "executions": [{"outcomes": [0, 1]}]`: "",
		`"sickbayPart": 3`: "upgrade it",
		`"proof": "none"`:  "it is not a part",
		`"sickbayPart": 2, "executions": [{}, {"outcomes": [2]}]`:                "execution 2 names result 2",
		`"sickbayPart": 2, "executions": [{"outcomes": [-1]}]`:                   "execution 1 names result -1",
		`"sickbayPart": 2, "sessions": [{"order": {"w1": [5]}}]`:                 "names result 5",
		`"sickbayPart": 2, "executions": [{"outcomes": [0, 1, 0]}]`:              "names result 0 twice",
		`"sickbayPart": 2, "executions": [{"outcomes": [0]}, {"outcomes": [0]}]`: "",
		`"sickbayPart": 2, "executions": [{"recovered": -1}]`:                    "execution 1 has a count of recovered",
		`"sickbayPart": 1, "recovered": -1`:                                      "part's count of recovered",
		`"sickbayPart": 2, "lane": "fast"`:                                       "lane",
	} {
		got := ""
		if err := read(t, members).Check(); err != nil {
			got = err.Error()
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", members, got, want)
		}
	}
}
