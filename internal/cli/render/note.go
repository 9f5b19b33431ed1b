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

// Note returns a triage's note as Markdown. Anyone who can upload can write a note, so all of its text is in indented blocks.
func Note(t model.Triage) string {
	var b strings.Builder
	test := wording.Code(nameInProject(t.Test.Result()))
	fmt.Fprintf(&b, "### Triage of %s: %s\n", test, wording.Code(string(t.Classification)))

	for _, section := range wording.NoteSections(t) {
		fmt.Fprintf(&b, "\n**%s**\n\n", section.Title)
		for _, line := range section.Lines {
			b.WriteString("    " + wording.Line(line) + "\n")
		}
	}

	fmt.Fprintf(&b, "\n%s in %s.", wording.Count(t.Runs, "run", "runs"), roundedSeconds(t.Seconds, time.Second))
	if t.Earlier != "" {
		fmt.Fprintf(&b, " It started from the note %s.", wording.Code(t.Earlier))
	}
	b.WriteString("\n")
	return b.String()
}

// Triages lists notes, and the fixes that were verified with no note.
func Triages(notes []api.Triage) Table {
	const headings = "TIME\tTEST ID\tTEST\tPROJECT\tCLASSIFICATION\tPOLLUTERS\tOWNERS\tFIX"
	return newTable(notes, headings, func(listed api.Triage) []string {
		t := listed.Model()
		var classification, fixStatus string
		if t.HasNote() {
			classification = string(t.Classification)
		}
		if fix := t.Fix(); fix != nil {
			fixStatus = wording.FixStatus(fix)
		}
		return []string{
			when(t.Made.At), t.TestID, t.Test.Result().Name(), t.Test.Project,
			classification, wording.Join(t.Polluters), wording.Join(t.Owner.Names), fixStatus,
		}
	})
}

// Scorecards lists how well a suite and its owners deal with flaky tests, and marks each figure that misses its target.
func Scorecards(cards []api.Scorecard) Table {
	const headings = "OWNER\tTRIAGES\tMEDIAN TIME\tCLASSIFIED\tFIXES VERIFIED\tREOPENED"
	table := newTable(cards, headings, func(c api.Scorecard) []string {
		return []string{
			cmp.Or(c.Owner, "(all)"),
			strconv.Itoa(c.Triages),
			markedFigure(roundedSeconds(c.MedianSeconds, time.Second), c.Quick()),
			markedShare(c.Classified, c.Classified.All()),
			markedShare(c.Verified, c.Verified.All()),
			markedShare(c.Reopened, c.Lasting()),
		}
	})
	return append(table, []string{"(target)", "", "under 20m", "all", "all", "under 10%"})
}

func markedShare(s api.Share, onTarget bool) string {
	if s.Of == 0 {
		return "none"
	}
	return markedFigure(fmt.Sprintf("%d of %d", s.Count, s.Of), onTarget)
}

func markedFigure(figure string, onTarget bool) string {
	if onTarget {
		return figure
	}
	return figure + " (off target)"
}
