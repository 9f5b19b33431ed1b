package culprit

import (
	"fmt"
	"slices"
	"strings"
)

// A SearchOutcome says how a search for a commit ended.
type SearchOutcome string

// The outcomes.
const (
	Found         SearchOutcome = "found"          // One commit brought the flake in.
	Uncommitted   SearchOutcome = "uncommitted"    // The working tree has the flake, and its commit does not.
	Older         SearchOutcome = "older"          // The oldest commit of the search has the flake already.
	InRange       SearchOutcome = "range"          // Several suspects remain.
	NotReproduced SearchOutcome = "not-reproduced" // There was no failure to search by.
)

// mostListed is how many suspects a report lists.
const mostListed = 100

// A CommitSearch is the report of a search for the commit that brought a flake in.
type CommitSearch struct {
	From     string        `json:"from" doc:"The oldest commit of the search"`
	Outcome  SearchOutcome `json:"outcome" enum:"found,uncommitted,older,range,not-reproduced"`
	Suspects []string      `json:"suspects,omitempty" doc:"The newest 100 commits that may be the culprit, oldest first"`
	Summary  string        `json:"summary"`
	Runs     int           `json:"runs"`
}

// A RevisionName is how a note calls a revision. That of the working tree is empty.
type RevisionName struct{ Hash, Title string }

// Report describes an answer, given the label of each revision. If something ended the search early, stopped names that.
func (b Bisection) Report(labels []RevisionName, stopped string) CommitSearch {
	report := CommitSearch{From: labels[0].Hash}
	for _, i := range b.Suspects[max(len(b.Suspects)-mostListed, 0):] {
		if labels[i].Hash != "" {
			report.Suspects = append(report.Suspects, labels[i].Hash)
		}
	}

	switch {
	case len(b.Suspects) == 0 && stopped != "":
		report.Outcome = NotReproduced
		report.Summary = "No commit was tried, since the search was stopped by " + stopped + "."
	case len(b.Suspects) == 0:
		report.Outcome = NotReproduced
		report.Summary = "No commit was tried, since the test could not be made to fail again."
	case len(b.Suspects) > 1:
		report.Outcome = InRange
		report.Summary = b.describeRange(labels, stopped)
	case b.Suspects[0] == 0:
		report.Outcome = Older
		report.Suspects = nil
		report.Summary = fmt.Sprintf("The test flakes at %.7s already, so no later commit is to blame.", report.From)
	case report.Suspects == nil:
		report.Outcome = Uncommitted
		report.Summary = "The flake comes from changes or files that are not committed, since the last commit does not have it."
	default:
		label := labels[b.Suspects[0]]
		report.Outcome = Found
		report.Summary = fmt.Sprintf("Commit %.7s brought the flake in: %s", label.Hash, label.Title)
	}
	return report
}

func (b Bisection) describeRange(labels []RevisionName, stopped string) string {
	nameOf := func(position int) string {
		switch {
		case position == 0:
			return fmt.Sprintf("%.7s or earlier", labels[0].Hash)
		case labels[position].Hash == "":
			return "the uncommitted changes"
		}
		return fmt.Sprintf("%.7s", labels[position].Hash)
	}
	sentences := []string{fmt.Sprintf("The search gives only a range of %d suspects, from %s to %s.",
		len(b.Suspects), nameOf(slices.Min(b.Suspects)), nameOf(slices.Max(b.Suspects)))}

	if len(b.Unusable) > 0 {
		sentences = append(sentences, fmt.Sprintf("At %d of them, the test does not run, or never passes.", len(b.Unusable)))
	}
	if stopped != "" {
		sentences = append(sentences, "It was stopped by "+stopped+".")
	}
	return strings.Join(sentences, " ")
}
