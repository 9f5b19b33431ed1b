package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
)

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04Z")
}

// brief returns the start of a text's first line.
func brief(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > 80 {
		return string(runes[:79]) + "…"
	}
	return line
}

// DescribeRule says in a line what a stored rule is.
func DescribeRule(r model.Rule) string {
	return fmt.Sprintf("the rule %s of the suite %s: %s%s", r.ID, r.Suite, r, wording.IfSo(r.Deactivated == nil, ", until "+cmp.Or(when(r.EndsAt), "it is deactivated")))
}

// Rules lists stored rules.
func Rules(rules []api.Rule) Table {
	return newTable(api.Models(rules), "ID\tSTATUS\tACTION\tTEST\tPROJECT\tBRANCH\tENDS\tOWNER\tISSUE\tBY\tREASON", func(r model.Rule) []string {
		if r.Deactivated != nil {
			r.EndsAt = r.Deactivated.At
		}
		return []string{
			r.ID, r.Status, string(r.Action) + wording.IfSo(r.OnEvidence(), " on evidence"), cmp.Or(r.Name, r.Selector().String()), r.Project, r.Branch,
			cmp.Or(when(r.EndsAt), "never"), r.Owner, r.Issue, r.CreatedBy, brief(r.Reason),
		}
	})
}

// Matches lists what a rule would match.
func Matches(matches []api.Match) Table {
	return newTable(matches, "TEST ID\tTEST\tSCOPE\tPROJECTS", func(m api.Match) []string { return []string{m.ID, m.Name, m.Scope, wording.Join(m.Projects)} })
}

// Failing lists failure rates.
func Failing(tests []api.Failing) Table {
	return newTable(tests, "TEST ID\tRATE\tEXECUTIONS\tPASSED\tFAILED\tFLAKY\tSTATUS\tTEST\tSCOPE\tOWNERS\tLABELS", func(t api.Failing) []string {
		return []string{
			t.ID, fmt.Sprintf("%.1f%%", 100*t.FailureRate), strconv.Itoa(t.Executions), strconv.Itoa(t.Passed), strconv.Itoa(t.Failed),
			strconv.Itoa(t.Flaky), t.Status, t.Name, t.Scope, wording.Join(t.Owners), wording.Join(t.Labels),
		}
	})
}

// Tests lists tests and their states.
func Tests(tests []api.Test) Table {
	return newTable(tests, "TEST ID\tSTATE\tRULE\tTEST\tSCOPE\tPROJECTS\tOWNERS\tLABELS", func(t api.Test) []string {
		return []string{t.ID, string(t.State), t.Rule, t.Name, t.Scope, wording.Join(t.Projects), wording.Join(t.Owners), wording.Join(t.Labels)}
	})
}

func outcome(s api.Sample) string {
	return s.Outcome.String() + wording.IfSo(s.Cached, " (cached)") + wording.IfSo(s.Apart, " (apart)")
}

func message(s api.Sample) string {
	for _, a := range s.Attempts {
		if len(a.Failures) > 0 {
			return brief(a.Failures[0].Account())
		}
	}
	return ""
}

// Samples lists results of any tests.
func Samples(samples []api.Sample) Table {
	return newTable(samples, "TIME\tSUITE ID\tTEST ID\tOUTCOME\tTEST\tPROJECT\tBRANCH\tRULE\tMESSAGE", func(s api.Sample) []string {
		return []string{when(s.Time), s.Suite, s.TestID, outcome(s), s.Name, s.Project, s.Branch, s.Rule, message(s)}
	})
}

// History lists results of one test.
func History(samples []api.Sample) Table {
	return newTable(samples, "TIME\tOUTCOME\tTOOK\tRUN\tVARIANT\tPROJECT\tBRANCH\tCOMMIT\tRULE\tMESSAGE", func(s api.Sample) []string {
		took := time.Duration(s.Micros) * time.Microsecond
		return []string{when(s.Time), outcome(s), took.String(), s.Run, s.Variant, s.Project, s.Branch, fmt.Sprintf("%.9s", s.Commit), s.Rule, message(s)}
	})
}

// Runs lists runs, with the sums of their deciding parts.
func Runs(runs []api.Run) Table {
	return newTable(runs, "STARTED\tRUN\tVARIANT\tBRANCH\tCOMMIT\tTRUSTED\tPARTS\tTESTS\tFAILED\tQUARANTINED\tGAPS", func(r api.Run) []string {
		return []string{
			when(r.Started), r.Key, r.Variant, r.Branch, fmt.Sprintf("%.9s", r.Commit), cmp.Or(wording.IfSo(r.Trusted, "yes"), "no"), strconv.Itoa(len(r.Parts)),
			strconv.Itoa(r.Counts.Tests), strconv.Itoa(r.Counts.Failed), strconv.Itoa(r.Counts.Quarantined), brief(strings.Join(r.Gaps, "; ")),
		}
	})
}

// Suites lists settings.
func Suites(suites []api.Suite) Table {
	return newTable(api.Models(suites), "SUITE ID\tDEFAULT BRANCH\tSTATES\tRETENTION\tSNAPSHOT\tTRUSTS\tAUTOMATIONS\tREMINDERS", func(s model.Suite) []string {
		var states, trusts, automations []string
		for _, a := range s.Automations {
			automations = append(automations, fmt.Sprintf("%s (%s)", a.Name, a.Kind))
		}
		for _, t := range s.Trusts {
			trusts = append(trusts, t.RepositoryID+" at "+t.Issuer)
		}
		for _, state := range s.States {
			states = append(states, string(state))
		}
		retention := cmp.Or(wording.IfSo(s.RetentionDays > 0, wording.Count(s.RetentionDays, "day", "days")), "for ever")
		return []string{
			s.ID, s.Trunk(), cmp.Or(wording.Join(states), "none"), retention, cmp.Or(wording.IfSo(s.PublicSnapshot, "public"), "private"),
			wording.Join(trusts), wording.Join(automations), wording.Join(s.Reminders.Notify),
		}
	})
}

// Events lists the audit log.
func Events(events []api.Event) Table {
	return newTable(api.Models(events), "TIME\tSUITE ID\tBY\tACTION\tSUBJECT\tDETAIL\tREASON", func(e model.Event) []string {
		return []string{when(e.At), e.Suite, e.By, e.Action, e.Subject, e.Detail, e.Reason}
	})
}

// Tokens lists tokens as they are at a time.
func Tokens(tokens []api.Token, now time.Time) Table {
	return newTable(api.Models(tokens), "ID\tSTATUS\tROLE\tSUITES\tENDS\tNAME", func(t model.Token) []string {
		status := cmp.Or(wording.IfSo(t.Live(now), "live"), wording.IfSo(t.Revoked != nil, "revoked"), "expired")
		return []string{t.ID, status, string(t.Role) + wording.IfSo(t.Trusted, ", trusted"), t.Reach(), cmp.Or(when(t.EndsAt), "never"), t.Name}
	})
}

// Members lists who has a role on signing in.
func Members(members []api.Member) Table {
	return newTable(api.Models(members), "WHO\tROLE\tSUITE ID\tSET\tBY", func(m model.Member) []string {
		return []string{m.Who, string(m.Role), m.Reach(), when(m.Set.At), m.Set.By}
	})
}
