package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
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

func took(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// Note returns a triage's note as Markdown. Anyone who can upload can write one, so all of its text is in indented blocks.
func Note(t api.Triage) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Triage of %s: %s\n", code(inProject(t.Test.Result())), code(string(t.Classification)))
	for _, s := range NoteSections(t) {
		fmt.Fprintf(&b, "\n**%s**\n\n", s.Title)
		for _, line := range s.Lines {
			b.WriteString("    " + Line(line) + "\n")
		}
	}
	fmt.Fprintf(&b, "\n%s in %s.%s\n", Count(t.Runs, "run", "runs"), took(t.Seconds), ifSo(t.Earlier != "", " It started from the note "+code(t.Earlier)+"."))
	return b.String()
}

// A Section is one of a note's.
type Section struct {
	Title string
	Lines []string
}

// NoteSections returns what a note says, as plain text.
func NoteSections(t api.Triage) (sections []Section) {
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
		part("Failure", lead(t.Failure)...)
	}
	part("Owner", roles[t.Owner.Role]+ifSo(len(t.Owner.Names) > 0, ": "+join(t.Owner.Names)))
	part("Action", t.Action, ifSo(t.Reproduce != "", "Reproduce it: "+t.Reproduce), ifSo(t.Verify != "", "Prove a fix: "+t.Verify))
	switch {
	case t.Quarantined && t.Expiry != "":
		part("Expiry", "Its quarantine ends on "+t.Expiry+".")
	case t.Quarantine != "":
		part("Expiry", ifSo(t.Quarantined, "Its quarantine has no end."), "To quarantine it with an owner and a date: "+t.Quarantine)
	default:
		part("Expiry", cmp.Or(ifSo(t.Quarantined, "Its quarantine has no end."), "It is not quarantined."))
	}
	return sections
}

func classification(t api.Triage) []string {
	lines := []string{string(t.Classification)}
	if c := t.Corrected; c != nil {
		lines[0] += fmt.Sprintf(", as %s corrected it from %s%s", c.By, c.Was, ifSo(c.Reason != "", ": "+c.Reason))
	}
	if t.Stopped != "" {
		lines = append(lines, "It was stopped early, by "+t.Stopped+".")
	} else if len(t.Findings) == 0 {
		lines = append(lines, ifSo(t.Alone.Failed == 0, fmt.Sprintf("Its clean runs alone rule out a failure rate of %.1f%% or more here.", 100*triage.RuledOutBy(t.Alone.Runs))))
	}
	for _, f := range t.Findings {
		lines = append(lines, ifSo(len(t.Findings) > 1 || f.Class != t.Classification, string(f.Class)+": ")+f.Summary)
	}
	if fix := t.Fix(); fix != nil {
		lines = append(lines, "Its fix is "+fixStatus(fix)+".")
	}
	return lines
}

func lead(l triage.Lead) (lines []string) {
	for _, line := range excerpt(l.Message) {
		lines = append(lines, "│ "+line)
	}
	if l.Question == "" {
		return lines
	}
	return append(lines, kinds[l.Kind], ifSo(len(l.Open) > 0, "Open "+join(l.Open)), "Ask: "+l.Question)
}

func fixStatus(f *api.Fix) string {
	at := ifSo(f.Commit != "", fmt.Sprintf(" at %.7s", f.Commit))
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

// Triages lists notes.
func Triages(notes []api.Triage) Table {
	return newTable(notes, "TIME\tTEST ID\tTEST\tPROJECT\tCLASSIFICATION\tPOLLUTERS\tOWNERS\tFIX", func(t api.Triage) []string {
		row := []string{when(t.Made.At), t.TestID, t.Test.Result().Name(), t.Test.Project, ifSo(t.HasNote(), string(t.Classification)), join(t.Polluters), join(t.Owner.Names), ""}
		if fix := t.Fix(); fix != nil {
			row[len(row)-1] = fixStatus(fix)
		}
		return row
	})
}

// Proof writes a verification's checks, and the failure that ended it.
func Proof(w io.Writer, p triage.Verification) error {
	var b strings.Builder
	for _, c := range p.Checks {
		text := fmt.Sprintf("✓ %s: %s, which rule out a failure rate of %.1f%% or more", c.Conditions, Count(c.Runs, "clean run", "clean runs"), 100*c.RulesOut)
		if c.Failed > 0 {
			text = fmt.Sprintf("✗ %s: it failed in run %d", c.Conditions, c.Runs)
		}
		b.WriteString(Line(text+ifSo(c.Baseline.Runs > 0, fmt.Sprintf("; in triage it failed %d of %d", c.Baseline.Failed, c.Baseline.Runs))) + "\n")
	}
	for _, line := range lead(p.Failure) {
		b.WriteString(ifSo(line != "", "  "+Line(line)+"\n"))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Excerpt returns the start and end of a runner's message, as lines for a terminal.
func Excerpt(message string) (text string) {
	for _, line := range excerpt(message) {
		text += "  │ " + Line(line) + "\n"
	}
	return text
}

// Scorecards lists them, and marks each figure that misses its target.
func Scorecards(cards []api.Scorecard) Table {
	const missed = " (off target)"
	share := func(s api.Share, onTarget bool) string {
		if s.Of == 0 {
			return "none"
		}
		return fmt.Sprintf("%d of %d%s", s.Count, s.Of, ifSo(!onTarget, missed))
	}
	table := newTable(cards, "OWNER\tTRIAGES\tMEDIAN TIME\tCLASSIFIED\tFIXES VERIFIED\tREOPENED", func(c api.Scorecard) []string {
		return []string{
			cmp.Or(c.Owner, "(all)"), fmt.Sprint(c.Triages), took(c.MedianSeconds) + ifSo(!c.Quick(), missed),
			share(c.Classified, c.Classified.All()), share(c.Verified, c.Verified.All()), share(c.Reopened, c.Lasting()),
		}
	})
	return append(table, []string{"(target)", "", "under 20m", "all", "all", "under 10%"})
}
