package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/experiment"
)

// A HuntReport is what a hunt found, as it is shown and in its JSON form.
type HuntReport struct {
	Flaky []HuntedFlake `json:"flaky"`
	// Unconfirmed tests both passed and failed, but not again. Failing ones never passed. Neither is called flaky.
	Unconfirmed []HuntedTest `json:"unconfirmed"`
	Failing     []HuntedTest `json:"failing"`
	// Unrepeatable tests failed only in repeats that no run of their suite is like, and are not called flaky either.
	Unrepeatable []HuntedTest `json:"unrepeatable"`

	Tests   int           `json:"tests"`
	Runs    int           `json:"runs"`
	Seconds float64       `json:"seconds"`
	Tried   []hunt.Effort `json:"tried"`
	// Stopped says what ended the hunt. It is left out if there was no more to try.
	Stopped string `json:"stopped,omitempty"`
	// Evidence means that the history counts the finds as evidence that their tests are flaky.
	Evidence bool     `json:"evidence"`
	Warnings []string `json:"warnings"`
}

// A HuntedTest names a test in a hunt's report.
type HuntedTest struct {
	Name    string `json:"name"`
	Scope   string `json:"scope"`
	Project string `json:"project,omitempty"`
	ID      string `json:"id"`
}

// A HuntedFlake is one flaky test, with the heart of its note.
type HuntedFlake struct {
	HuntedTest
	Rank           int          `json:"rank"`
	Classification triage.Class `json:"classification"`
	Polluters      []string     `json:"polluters"`
	// Needs means that the test fails without its polluters, and not with them.
	Needs       bool          `json:"needs,omitzero"`
	Leaks       []triage.Leak `json:"leaks"`
	Summary     string        `json:"summary"`
	Failure     string        `json:"failure"`
	Owners      []string      `json:"owners"`
	Action      string        `json:"action"`
	Reproduce   string        `json:"reproduce,omitempty"`
	Verify      string        `json:"verify"`
	Quarantined bool          `json:"quarantined"`
	Quarantine  string        `json:"quarantine,omitempty"`
}

// NewHuntReport returns the report of a hunt that took some time.
func NewHuntReport(hunted experiment.Hunted, took time.Duration) HuntReport {
	report := HuntReport{
		Unconfirmed:  newHuntedTests(hunted.Unconfirmed...),
		Failing:      newHuntedTests(hunted.Failing...),
		Unrepeatable: newHuntedTests(hunted.Unrepeatable...),
		Tests:        hunted.Tests,
		Runs:         hunted.Runs,
		Seconds:      took.Seconds(),
		Tried:        hunted.Tried,
		Stopped:      hunted.Stopped,
		Warnings:     hunted.Warnings,
	}
	for i, note := range hunted.Notes {
		report.Flaky = append(report.Flaky, newHuntedFlake(hunted.Finds[i].Rank, note))
		report.Evidence = report.Evidence || note.IsEvidence
	}
	return report
}

func newHuntedTests(refs ...triage.Ref) []HuntedTest {
	var tests []HuntedTest
	for _, ref := range refs {
		test := ref.Result()
		tests = append(tests, HuntedTest{Name: test.Lasting().Name(), Scope: ref.Scope, Project: ref.Project, ID: test.ID()})
	}
	return tests
}

func newHuntedFlake(rank int, note model.Triage) HuntedFlake {
	flake := HuntedFlake{
		HuntedTest:     newHuntedTests(note.Test)[0],
		Rank:           rank,
		Classification: note.Classification,
		Polluters:      note.Polluters,
		Leaks:          note.Leaks,
		Failure:        note.Failure.Message,
		Owners:         note.Owner.Names,
		Action:         note.Action,
		Reproduce:      note.Reproduce,
		Verify:         note.Verify,
		Quarantined:    note.Quarantined,
		Quarantine:     note.Quarantine,
	}
	if len(note.Findings) > 0 {
		flake.Summary = note.Findings[0].Summary
		flake.Needs = note.Findings[0].Needs
	}
	// A note gives verify only once, where that is also the way to reproduce the failure.
	if flake.Verify == "" {
		flake.Verify = flake.Reproduce
		flake.Reproduce = ""
	}
	return flake
}

func (t HuntedTest) String() string {
	return t.Name + wording.IfSo(t.Scope != "", " ("+t.Scope+")") + wording.IfSo(t.Project != "", " in "+t.Project)
}

// groups returns the flaky tests by rank.
func (r HuntReport) groups() [][]HuntedFlake {
	var groups [][]HuntedFlake
	for i, flake := range r.Flaky {
		if i == 0 || flake.Rank != r.Flaky[i-1].Rank {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], flake)
	}
	return groups
}

// groupHeading names a flaky test and its class, or counts the victims that share a fix.
func groupHeading(group []HuntedFlake) string {
	first := group[0]
	if len(group) == 1 {
		return fmt.Sprintf("%s: %s", first.HuntedTest, first.Classification)
	}
	if first.Needs {
		return fmt.Sprintf("%d tests that need the same set-up: %s", len(group), first.Classification)
	}
	return fmt.Sprintf("%d victims of one leak: %s", len(group), first.Classification)
}

// groupLines says why a group's tests flake, and what to do about it. Its first test speaks for the others.
func groupLines(group []HuntedFlake) []string {
	var lines []string
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				lines = append(lines, fmt.Sprintf("%-11s %s", label, text))
				label = ""
			}
		}
	}

	first := group[0]
	var victims, leaks, quarantines []string
	for _, flake := range group {
		victims = append(victims, flake.HuntedTest.String()+wording.IfSo(flake.Quarantined, ", quarantined"))
		quarantines = append(quarantines, flake.Quarantine)
	}
	for _, leak := range first.Leaks {
		leaks = append(leaks, fmt.Sprint(leak.SharedState)+wording.IfSo(!leak.Confirmed, " (not confirmed)"))
	}

	if len(group) > 1 {
		add("Tests", victims...)
	}
	add("Seen", first.Summary)
	add("Failure", brief(first.Failure))
	if len(first.Polluters) > 1 {
		add("Polluters", wording.Join(first.Polluters))
	}
	add("Leaks", leaks...)
	add("Owner", wording.Join(first.Owners))
	add("Fix", first.Action)
	add("Reproduce", first.Reproduce)
	add("Verify", first.Verify)
	add("Quarantine", quarantines...)
	return lines
}

// WriteFinds writes the ranked list for a terminal.
func (r HuntReport) WriteFinds(w io.Writer) error {
	var b strings.Builder
	for _, group := range r.groups() {
		fmt.Fprintf(&b, "%d. %s\n", group[0].Rank, wording.Line(groupHeading(group)))
		for _, line := range groupLines(group) {
			b.WriteString("   " + wording.Line(line) + "\n")
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Conclusions returns the lines that follow the list: what is not in it, and how the hunt went.
func (r HuntReport) Conclusions() []string {
	lines := slices.Clone(r.Warnings)
	if len(r.Failing) > 0 {
		lines = append(lines, "failed every time, and so not called flaky: "+someTests(r.Failing))
	}
	if len(r.Unconfirmed) > 0 {
		lines = append(lines, "both passed and failed, but not again, and so not called flaky: "+someTests(r.Unconfirmed))
	}
	if len(r.Unrepeatable) > 0 {
		lines = append(lines, "failed only in the hunt's own repeats, and so not called flaky: "+someTests(r.Unrepeatable))
	}
	if r.Evidence {
		lines = append(lines, "the history counts these finds as evidence that the tests are flaky")
	}
	return append(lines, r.outcome())
}

// someTests names the first few of some tests.
func someTests(tests []HuntedTest) string {
	const mostNamed = 5
	var names []string
	for _, test := range tests[:min(len(tests), mostNamed)] {
		names = append(names, test.String())
	}
	return wording.Join(names) + wording.IfSo(len(tests) > mostNamed, fmt.Sprintf(" and %d more", len(tests)-mostNamed))
}

func (r HuntReport) outcome() string {
	found := "no flaky test"
	if len(r.Flaky) > 0 {
		found = wording.Count(len(r.Flaky), "flaky test", "flaky tests")
	}
	ending := "there was no more to try"
	if r.Stopped != "" {
		ending = r.Stopped + " ended the hunt, so there may be more"
	}
	runs := wording.Count(r.Runs, "run", "runs")
	took := roundedSeconds(r.Seconds, time.Second)
	return fmt.Sprintf("found %s among %d, with %s in %s; %s", found, r.Tests, runs, took, ending)
}

// Markdown returns the report for a CI job's summary. Tests choose their own names and messages, so those are all code.
func (r HuntReport) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Hunt: %s\n", wording.Count(len(r.Flaky), "flaky test", "flaky tests"))

	head := wording.TableHead("Rank", "Test", "Classification", "Polluters")
	wording.WriteSection(&b, head, r.Flaky, func(f HuntedFlake) string {
		polluters := wording.Code(wording.Join(f.Polluters))
		return wording.TableRow(strconv.Itoa(f.Rank), wording.Code(f.HuntedTest.String()), string(f.Classification), polluters)
	})
	wording.WriteSection(&b, "\n#### What to do\n", r.groups(), func(group []HuntedFlake) string {
		return fmt.Sprintf("\n**%d.** %s\n\n%s", group[0].Rank, wording.Code(groupHeading(group)), indented(groupLines(group)))
	})
	b.WriteString("\n#### The hunt\n\n" + indented(r.Conclusions()))
	return b.String()
}

// indented returns some lines as a block of code in Markdown.
func indented(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString("    " + wording.Line(line) + "\n")
	}
	return b.String()
}
