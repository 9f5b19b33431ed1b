package gate_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// inputs are the values of the table's columns, in their order.
var inputs = [][]string{
	{"valid", "invalid", "expired"},
	{"complete", "interrupted", "error", "withheld", "hollow", "lacking"},
	{"none", "spared", "passed", "excused", "failed"},
	{"0", "failures", "other", "unknown"},
	{"none", "unconsented", "reports", "muted", "confirmed"},
}

// TestDecisionTable holds the gate to the table in the docs, over all inputs.
func TestDecisionTable(t *testing.T) {
	rows := readTable(t)
	used := make([]bool, len(rows))
	for _, in := range combinations(inputs) {
		i := slices.IndexFunc(rows, func(row []string) bool { return fits(row, in) })
		if i < 0 {
			t.Errorf("no row fits %v", in)
			continue
		}
		used[i] = true
		v := gate.Judge(build(in))
		got := []string{string(v.Decision), ""}
		if len(v.Reasons) > 0 {
			got[1] = string(v.Reasons[0].Kind)
		}
		if want := rows[i][len(inputs):]; !slices.Equal(got, want) {
			t.Errorf("%v: got %q, but the table says %q", in, got, want)
		}
	}
	if i := slices.Index(used, false); i >= 0 {
		t.Errorf("the row %v is never reached", rows[i])
	}
}

func readTable(t *testing.T) (rows [][]string) {
	t.Helper()
	doc, err := os.ReadFile("../../../docs/reference/verdict.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(doc), "| Manifest | Run | Tests | Exit | Proof | Verdict | Reason |\n|---|---|---|---|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	for line := range strings.Lines(table) {
		cells := strings.Split(line, "|")[1 : len(inputs)+3]
		for i, cell := range cells {
			cells[i] = strings.Trim(cell, " `")
		}
		rows = append(rows, cells)
	}
	return rows
}

func fits(row, in []string) bool {
	for i, value := range in {
		if row[i] != "any" && !slices.Contains(strings.Split(row[i], ", "), value) {
			return false
		}
	}
	return true
}

func combinations(columns [][]string) [][]string {
	if len(columns) == 0 {
		return [][]string{nil}
	}
	var all [][]string
	for _, value := range columns[0] {
		for _, rest := range combinations(columns[1:]) {
			all = append(all, append([]string{value}, rest...))
		}
	}
	return all
}

func outcome(name string, o result.Outcome) *result.Result {
	return &result.Result{Test: result.Test{Path: []string{name}}, Outcome: o}
}

func build(in []string) (result.Part, rule.Snapshot) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{{Selector: rule.Selector{Test: "flaky"}, Action: rule.Mute}}}
	if in[0] != "valid" {
		snapshot.Faults = []rule.Fault{{Expired: in[0] == "expired"}}
	}
	var part result.Part
	part.Results = map[string][]*result.Result{
		"none":    {outcome("flaky", result.Skipped)},
		"passed":  {outcome("flaky", result.Passed), outcome("sound", result.Flaky)},
		"excused": {outcome("flaky", result.Failed), outcome("sound", result.Passed)},
		"failed":  {outcome("flaky", result.Failed), outcome("sound", result.Failed)},
	}[in[2]]
	part.MayBeEmpty = in[2] == "spared"
	switch in[1] {
	case "interrupted":
		part.Interrupted = "SIGTERM"
	case "error":
		part.Errors = []result.Error{{Message: "teardown failed"}}
	case "withheld":
		part.Results = append(part.Results, &result.Result{Test: result.Test{Path: []string{"left out"}}, Outcome: result.Skipped, Withheld: true})
	case "lacking":
		part.Missing = []string{"later"}
	case "hollow":
		part.Empty = []string{"shard-2.xml"}
	}
	part.ExitCode = map[string]*int{"0": new(0), "failures": new(1), "other": new(137)}[in[3]]
	for part.Proof.String() != in[4] {
		part.Proof++
	}
	return part, snapshot
}
