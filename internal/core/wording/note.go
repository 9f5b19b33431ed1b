package wording

import (
	"cmp"
	"fmt"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
)

var (
	roles = map[triage.OwnerRole]string{
		triage.TestOwner: "The test's owner", triage.PolluterOwner: "The polluter's owner",
		triage.ProductOwner: "The product code's owner", triage.PipelineOwner: "The pipeline's owner",
	}
	kinds = map[triage.FailureKind]string{
		triage.DataRace: "It is a data race.", triage.WrongValue: "The value was wrong, and not only late.",
		triage.Late: "The value was late.", triage.OtherError: "It does not say whether a value was wrong or late.",
	}
)

// A Section is one of a note's.
type Section struct {
	Title string
	Lines []string
}

// NoteSections returns what a note says, as plain text.
func NoteSections(t model.Triage) (sections []Section) {
	part := func(title string, lines ...string) {
		sections = append(sections, Section{title, slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })})
	}
	orNot := func(lines []string) []string {
		if len(lines) > 0 {
			return lines
		} else if t.Stopped != "" {
			return []string{"Not reached."}
		}
		return []string{"Not needed."}
	}
	part("Solo run", t.Solo.String())
	part("Repetition", "Alone: "+t.Alone.String(), "In its suite: "+t.InSuite.String())
	part("Seed replay", orNot(t.SeedReplay)...)
	var environment []string
	for _, d := range t.Differences {
		environment = append(environment, d.String()+".")
	}
	part("Environment", orNot(append(environment, t.Environment...))...)
	part("Classification", classification(t)...)
	if t.Failure.Kind != "" {
		part("Failure", Lead(t.Failure)...)
	}
	part("Owner", roles[t.Owner.Role]+IfSo(len(t.Owner.Names) > 0, ": "+Join(t.Owner.Names)))
	part("Action", t.Action, IfSo(t.Reproduce != "", "Reproduce it: "+t.Reproduce), IfSo(t.Verify != "", "Prove a fix: "+t.Verify))
	switch {
	case t.Quarantined && t.Expiry != "":
		part("Expiry", "Its quarantine ends on "+t.Expiry+".")
	case t.Quarantine != "":
		part("Expiry", IfSo(t.Quarantined, "Its quarantine has no end."), "To quarantine it with an owner and a date: "+t.Quarantine)
	default:
		part("Expiry", cmp.Or(IfSo(t.Quarantined, "Its quarantine has no end."), "It is not quarantined."))
	}
	return sections
}

func classification(t model.Triage) []string {
	lines := []string{string(t.Classification)}
	if c := t.Corrected; c != nil {
		lines[0] += fmt.Sprintf(", as %s corrected it from %s%s", c.By, c.Was, IfSo(c.Reason != "", ": "+c.Reason))
	}
	if t.Stopped != "" {
		lines = append(lines, "It was stopped early, by "+t.Stopped+".")
	} else if len(t.Findings) == 0 {
		lines = append(lines, IfSo(t.Alone.Failed == 0, fmt.Sprintf("Its clean runs alone rule out a failure rate of %.1f%% or more here.", 100*triage.RuledOutBy(t.Alone.Runs))))
	}
	for _, f := range t.Findings {
		lines = append(lines, IfSo(len(t.Findings) > 1 || f.Class != t.Classification, string(f.Class)+": ")+f.Summary)
	}
	if fix := t.Fix(); fix != nil {
		lines = append(lines, "Its fix is "+FixStatus(fix)+".")
	}
	return lines
}

func Lead(l triage.Lead) (lines []string) {
	for _, line := range ExcerptLines(l.Message) {
		lines = append(lines, "│ "+line)
	}
	if l.Question == "" {
		return lines
	}
	return append(lines, kinds[l.Kind], IfSo(len(l.Open) > 0, "Open "+Join(l.Open)), "Ask: "+l.Question)
}

func FixStatus(f *model.Fix) string {
	at := IfSo(f.Commit != "", fmt.Sprintf(" at %.7s", f.Commit))
	switch {
	case f.Reopened != nil:
		return "reopened"
	case f.Released != nil:
		return "verified" + at + ", and released"
	case f.Stands():
		return "verified" + at
	}
	return "pending" + at
}
