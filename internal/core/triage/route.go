package triage

import (
	"cmp"
	"slices"
)

// An OwnerRole says whose job it is to fix a cause.
type OwnerRole string

// The roles, each named for what its holder owns.
const (
	TestOwner     OwnerRole = "test"
	PolluterOwner OwnerRole = "polluter"
	ProductOwner  OwnerRole = "product"
	PipelineOwner OwnerRole = "pipeline"
)

// A Route says who should act on a note.
type Route struct {
	Role  OwnerRole `json:"role" enum:"test,polluter,product,pipeline"`
	Names []string  `json:"names" doc:"The people or teams who have that role, according to CODEOWNERS"`
}

// conclude classifies the note by the finding that is to be fixed first, and says who should do what.
func (n *Note) conclude() {
	slices.SortStableFunc(n.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(Classes, a.Class), slices.Index(Classes, b.Class))
	})
	n.Polluters = n.blamed()
	if n.Leaks == nil {
		n.Leaks = []Leak{} // A nil list would be left out of the JSON, as in a note that never looked for leaks.
	}

	if len(n.Findings) == 0 {
		n.classifyBy(Finding{Class: Unresolved})
		return
	}

	first := n.Findings[0]
	last := n.Findings[len(n.Findings)-1]
	n.classifyBy(first)
	if last.Class != first.Class && last.Class != Unresolved {
		n.Action += " Then triage it again, for it also shows " + string(last.Class) + "."
	}
}

// Reclassify gives the note a person's classification, and reports whether that routes it to another role.
func (n *Note) Reclassify(class Class) (rerouted bool) {
	roleBefore := n.Owner.Role
	n.classifyBy(n.firstFindingOf(class))
	return n.Owner.Role != roleBefore
}

// firstFindingOf returns the note's first finding of a class. If it has none, the finding holds only the class.
func (n *Note) firstFindingOf(class Class) Finding {
	for _, finding := range n.Findings {
		if finding.Class == class {
			return finding
		}
	}
	return Finding{Class: class}
}

// classifyBy takes the note's class, its owner's role and its advice from one finding.
func (n *Note) classifyBy(finding Finding) {
	n.Classification = finding.Class
	n.Owner.Role, n.Action = n.advice(finding)
}

// blamed returns the names of the findings' culprits, or that of a file whose loading does the harm.
func (n *Note) blamed() []string {
	if leak, found := n.confirmedLeak(); found && leak.Sites[0].Loading {
		return []string{leak.Sites[0].Polluter}
	}
	var all []string
	for _, finding := range n.Findings {
		if file := n.fileLoadedFor(finding); file != "" {
			all = append(all, file)
		} else {
			all = append(all, names(finding.Culprits)...)
		}
	}
	return all
}

// fileLoadedFor returns the file whose loading does a finding's harm, or "" if its culprits do that themselves.
func (n *Note) fileLoadedFor(finding Finding) string {
	if len(finding.Conditions.Before) > 0 || len(finding.Culprits) != 1 {
		return ""
	}
	file := finding.Culprits[0].Scope
	for _, leak := range n.Leaks {
		if slices.ContainsFunc(leak.Sites, func(site LeakSite) bool { return site.Loading && site.Polluter == file }) {
			return file
		}
	}
	return ""
}
