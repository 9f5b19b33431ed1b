package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
	"sickbay/internal/core/wording"
)

func took(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// Note returns a triage's note as Markdown. Anyone who can upload can write one, so all of its text is in indented blocks.
func Note(t model.Triage) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Triage of %s: %s\n", wording.Code(inProject(t.Test.Result())), wording.Code(string(t.Classification)))
	for _, s := range wording.NoteSections(t) {
		fmt.Fprintf(&b, "\n**%s**\n\n", s.Title)
		for _, line := range s.Lines {
			b.WriteString("    " + wording.Line(line) + "\n")
		}
	}
	fmt.Fprintf(&b, "\n%s in %s.%s\n", wording.Count(t.Runs, "run", "runs"), took(t.Seconds), wording.IfSo(t.Earlier != "", " It started from the note "+wording.Code(t.Earlier)+"."))
	return b.String()
}

// Triages lists notes.
func Triages(notes []api.Triage) Table {
	return newTable(api.Models(notes), "TIME\tTEST ID\tTEST\tPROJECT\tCLASSIFICATION\tPOLLUTERS\tOWNERS\tFIX", func(t model.Triage) []string {
		row := []string{when(t.Made.At), t.TestID, t.Test.Result().Name(), t.Test.Project, wording.IfSo(t.HasNote(), string(t.Classification)), wording.Join(t.Polluters), wording.Join(t.Owner.Names), ""}
		if fix := t.Fix(); fix != nil {
			row[len(row)-1] = wording.FixStatus(fix)
		}
		return row
	})
}

// Proof writes a verification's checks, and the failure that ended it.
func Proof(w io.Writer, p triage.Verification) error {
	var b strings.Builder
	for _, c := range p.Checks {
		text := fmt.Sprintf("✓ %s: %s, which rule out a failure rate of %.1f%% or more", c.Conditions, wording.Count(c.Runs, "clean run", "clean runs"), 100*c.RulesOut)
		if c.Failed > 0 {
			text = fmt.Sprintf("✗ %s: it failed in run %d", c.Conditions, c.Runs)
		}
		b.WriteString(wording.Line(text+wording.IfSo(c.Baseline.Runs > 0, fmt.Sprintf("; in triage it failed %d of %d", c.Baseline.Failed, c.Baseline.Runs))) + "\n")
	}
	for _, line := range wording.Lead(p.Failure) {
		b.WriteString(wording.IfSo(line != "", "  "+wording.Line(line)+"\n"))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// Excerpt returns the start and end of a runner's message, as lines for a terminal.
func Excerpt(message string) (text string) {
	for _, line := range wording.ExcerptLines(message) {
		text += "  │ " + wording.Line(line) + "\n"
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
		return fmt.Sprintf("%d of %d%s", s.Count, s.Of, wording.IfSo(!onTarget, missed))
	}
	table := newTable(cards, "OWNER\tTRIAGES\tMEDIAN TIME\tCLASSIFIED\tFIXES VERIFIED\tREOPENED", func(c api.Scorecard) []string {
		return []string{
			cmp.Or(c.Owner, "(all)"), fmt.Sprint(c.Triages), took(c.MedianSeconds) + wording.IfSo(!c.Quick(), missed),
			share(c.Classified, c.Classified.All()), share(c.Verified, c.Verified.All()), share(c.Reopened, c.Lasting()),
		}
	})
	return append(table, []string{"(target)", "", "under 20m", "all", "all", "under 10%"})
}
