package wording

import (
	"fmt"
	"strings"

	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
)

var ownerRoles = map[triage.OwnerRole]string{
	triage.TestOwner:     "The test's owner",
	triage.PolluterOwner: "The polluter's owner",
	triage.ProductOwner:  "The product code's owner",
	triage.PipelineOwner: "The pipeline's owner",
}

var failureKinds = map[triage.FailureKind]string{
	triage.DataRace:   "It is a data race.",
	triage.WrongValue: "It reads like a wrong value, and not a late one.",
	triage.Late:       "The value was late.",
	triage.OtherError: "It does not say whether a value was wrong or late.",
}

// A Section is one heading of a triage note, with its lines.
type Section struct {
	Title string
	Lines []string
}

// NoteSections returns what a triage note says, as plain text.
func NoteSections(t model.Triage) []Section {
	sections := []Section{
		newSection("Solo run", t.Solo.String()),
		newSection("Repetition", "Alone: "+t.Alone.String(), inProcessLine(t), "In its suite: "+t.InSuite.String()),
		newSection("Seed replay", linesOfStage(t, t.SeedReplay)...),
		newSection("Environment", linesOfStage(t, environmentLines(t))...),
		newSection("Classification", classificationLines(t)...),
	}
	if len(t.Leaks) > 0 {
		sections = append(sections, newSection("Leaks", leakLines(t)...))
	}
	if t.Since != nil {
		sections = append(sections, newSection("Culprit", t.Since.Summary))
	}
	if t.Failure.Kind != "" {
		sections = append(sections, newSection("Failure", Lead(t.Failure)...))
	}
	return append(sections,
		newSection("Owner", ownerLine(t)),
		newSection("Action", actionLines(t)...),
		newSection("Expiry", expiryLines(t)...),
	)
}

// newSection returns a section with those of some lines that are not empty.
func newSection(title string, lines ...string) Section {
	section := Section{Title: title}
	for _, line := range lines {
		if line != "" {
			section.Lines = append(section.Lines, line)
		}
	}
	return section
}

// linesOfStage returns what a stage of a triage found, or else why that stage did not run.
func linesOfStage(t model.Triage, found []string) []string {
	switch {
	case len(found) > 0:
		return found
	case t.Stopped != "":
		return []string{"Not reached."}
	}
	return []string{"Not needed."}
}

func inProcessLine(t model.Triage) string {
	if t.InProcess.Runs == 0 {
		return ""
	}
	return "Repeated in one process: " + t.InProcess.String()
}

// leakLines name each leak, the places at which it is made, and the other tests that it harms.
func leakLines(t model.Triage) []string {
	var lines []string
	for _, leak := range t.Leaks {
		if leak.Confirmed {
			lines = append(lines, "An experiment shows that it is "+leak.SharedState.String()+".")
		} else {
			lines = append(lines, "It may be "+leak.SharedState.String()+", though no experiment shows that.")
		}
		for _, site := range leak.Sites {
			lines = append(lines, strings.TrimRight("  Changed by "+site.Polluter+", "+site.Place(), ", "))
		}
		if len(leak.Victims) > 0 {
			lines = append(lines, "  Other victims: "+Join(leak.Victims))
		}
	}
	return lines
}

func environmentLines(t model.Triage) []string {
	var lines []string
	for _, difference := range t.Differences {
		lines = append(lines, difference.String()+".")
	}
	return append(lines, t.Environment...)
}

// classificationLines returns a note's classification, the findings that led to it, and what became of its fix.
func classificationLines(t model.Triage) []string {
	lines := []string{classificationLine(t)}

	neverFailedAlone := len(t.Findings) == 0 && t.Alone.Failed == 0
	switch {
	case t.Stopped != "":
		lines = append(lines, "It was stopped early, by "+t.Stopped+".")
	case neverFailedAlone:
		percent := 100 * triage.RuledOutBy(t.Alone.Runs)
		lines = append(lines, fmt.Sprintf("Its clean runs alone rule out a failure rate of %.1f%% or more here.", percent))
	}

	for _, finding := range t.Findings {
		if finding.Class == t.Classification { // the first line has named its class
			lines = append(lines, finding.Summary)
		} else {
			lines = append(lines, string(finding.Class)+": "+finding.Summary)
		}
	}

	if t.MorePolluters {
		lines = append(lines, "More polluters may remain. Fix these, and triage it again.")
	}

	if fix := t.Fix(); fix != nil {
		lines = append(lines, "Its fix is "+FixStatus(fix)+".")
	}
	return lines
}

// classificationLine names a note's classification, and says so if a person corrected it.
func classificationLine(t model.Triage) string {
	correction := t.Corrected
	if correction == nil {
		return string(t.Classification)
	}

	line := fmt.Sprintf("%s, as %s corrected it from %s", t.Classification, correction.By, correction.Was)
	if correction.Reason != "" {
		line += ": " + correction.Reason
	}
	return line
}

func ownerLine(t model.Triage) string {
	line := ownerRoles[t.Owner.Role]
	if len(t.Owner.Names) > 0 {
		line += ": " + Join(t.Owner.Names)
	}
	return line
}

func actionLines(t model.Triage) []string {
	lines := []string{t.Action}
	if t.Reproduce != "" {
		lines = append(lines, "Reproduce it: "+t.Reproduce)
	}
	if t.Verify != "" {
		lines = append(lines, "Prove a fix: "+t.Verify)
	}
	return lines
}

// expiryLines says when the test's quarantine ends. If it has none that ends, they say how to make one.
func expiryLines(t model.Triage) []string {
	if t.Quarantined && t.Expiry != "" {
		return []string{"Its quarantine ends on " + t.Expiry + "."}
	}

	var lines []string
	if t.Quarantined {
		lines = append(lines, "Its quarantine has no end.")
	}
	if t.Quarantine != "" {
		lines = append(lines, "To quarantine it with an owner and a date: "+t.Quarantine)
	}
	if len(lines) == 0 {
		return []string{"It is not quarantined."}
	}
	return lines
}

// Lead returns an excerpt of a failure, and then what it suggests: its kind, the files to open, and the question to ask.
func Lead(lead triage.Lead) []string {
	var lines []string
	for _, line := range ExcerptLines(lead.Message) {
		lines = append(lines, "│ "+line)
	}
	if lead.Question == "" {
		return lines
	}

	if kind, known := failureKinds[lead.Kind]; known {
		lines = append(lines, kind)
	}
	if len(lead.Open) > 0 {
		lines = append(lines, "Open "+Join(lead.Open))
	}
	return append(lines, "Ask: "+lead.Question)
}

// FixStatus says in a few words how far a fix has come.
func FixStatus(fix *model.Fix) string {
	atCommit := ""
	if fix.Commit != "" {
		atCommit = fmt.Sprintf(" at %.7s", fix.Commit)
	}

	switch {
	case fix.Reopened != nil:
		return "reopened"
	case fix.Released != nil:
		return "verified" + atCommit + ", and released"
	case fix.Stands():
		return "verified" + atCommit
	}
	return "pending" + atCommit
}
