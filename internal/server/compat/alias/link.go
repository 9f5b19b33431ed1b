// Package alias says which of a suite's tests another tool's names stand for. It does no I/O.
package alias

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// Known holds a suite's tests by the words of their names, which are the same however a tool divides them into titles.
type Known map[string][]*result.Result

// Index arranges a suite's tests for Link and Fit.
func Index(tests []*result.Result) Known {
	known := Known{}
	for _, test := range tests {
		name := Words(test.Name())
		known[name] = append(known[name], test)
	}
	return known
}

var titleSeparators = strings.NewReplacer(" › ", " ", " > ", " ", "::", " ")

// Words returns a full name with spaces between its titles.
func Words(name string) string { return titleSeparators.Replace(name) }

// Link gives each result the identity of the one known test that fits it, if no other result could be that test.
// It does so afresh each time, since a link must end once a second test fits.
func (k Known) Link(results []*result.Result) {
	fits := make([]*result.Result, len(results))
	for i, r := range results {
		fits[i] = k.Fit(r)
	}
	claims := k.countClaims(results, fits)
	pathsAreShortened := k.mostPathsAreShortened(results, fits)

	for i, r := range results {
		fit := fits[i]
		if fit != nil {
			isOnlyClaim := claims[testInProject{id: fit.ID(), project: r.Project}] == 1
			// Where most paths start at the repository's root, a short one is a new file's, and not the end of another's.
			isNewFile := !pathsAreShortened && isFromFurtherUp(fit.Scope, r.Scope)
			if isOnlyClaim && !isNewFile {
				adoptIdentity(r, fit)
				continue
			}
		}
		if same := k.sameTest(r); same != nil {
			fillInTagsAndFile(r, same)
		}
	}
}

type testInProject struct{ id, project string }

// countClaims returns, for each test, how many of the results could be that test. fits has what Fit gave for each result.
func (k Known) countClaims(results, fits []*result.Result) map[testInProject]int {
	claims := map[testInProject]int{}
	for i, r := range results {
		claims[testInProject{id: r.ID(), project: r.Project}]++

		claimed := fits[i]
		if claimed == nil {
			// Of namesakes that are not all known, any could be the one that is.
			claimed = k.fitOfFirstNamesake(r)
		}
		if claimed != nil {
			claims[testInProject{id: claimed.ID(), project: r.Project}]++
		}
	}
	return claims
}

// mostPathsAreShortened reports whether more results have only the end of a known test's path than have a whole path.
// If so, the client ran in a subfolder of the repository.
func (k Known) mostPathsAreShortened(results, fits []*result.Result) bool {
	var shortened, whole int
	for i, r := range results {
		fit := fits[i]
		switch {
		case fit != nil && isFromFurtherUp(fit.Scope, r.Scope):
			shortened++
		case fit != nil && fit.Scope == r.Scope, k.sameTest(r) != nil:
			whole++
		}
	}
	return shortened > whole
}

// adoptIdentity makes a result one of a known test. It gets that test's tags, and then those of its own that are new.
func adoptIdentity(r, known *result.Result) {
	r.Test = known.Test
	r.File = known.File
	newTags := slices.DeleteFunc(r.Tags, func(tag string) bool { return slices.Contains(known.Tags, tag) })
	r.Tags = slices.Concat(known.Tags, newTags)
}

// fillInTagsAndFile gives a result the tags and the file of its known test, if it has none. Not every format
// has them, and a test must not lose its protection by coming in a format that does not.
func fillInTagsAndFile(r, known *result.Result) {
	if r.Tags == nil {
		r.Tags = known.Tags
	}
	if r.File == "" {
		r.File = known.File
	}
}

// fitOfFirstNamesake returns the known test that fits the first test of r's name. It is nil if r is that first one.
func (k Known) fitOfFirstNamesake(r *result.Result) *result.Result {
	if r.Ordinal == 0 {
		return nil
	}
	first := *r
	first.Ordinal = 0
	return k.Fit(&first)
}

// sameTest returns the known test that has exactly r's identity, or nil.
func (k Known) sameTest(r *result.Result) *result.Result {
	for _, candidate := range k[Words(r.Name())] {
		if candidate.Equal(r.Test) {
			return candidate
		}
	}
	return nil
}

// Fit returns the known test that is a fuller description of r's test. It is nil unless there is exactly one.
func (k Known) Fit(r *result.Result) *result.Result {
	isKnown := k.sameTest(r) != nil

	var fit *result.Result
	for _, candidate := range k[Words(r.Name())] {
		if !describesMoreFully(candidate, r, isKnown) {
			continue
		}
		if fit != nil && !fit.Equal(candidate.Test) {
			return nil
		}
		fit = candidate
	}
	return fit
}

// describesMoreFully reports whether a known test with the same words in its name could be r's test, and says more of it.
// isKnown says that r's test is itself a known one, whose path is then whole.
func describesMoreFully(candidate, r *result.Result, isKnown bool) bool {
	if candidate.Ordinal != r.Ordinal || len(candidate.Path) < len(r.Path) {
		return false
	}

	// A client may send nested groups as one title.
	hasMoreTitles := candidate.Scope == r.Scope && len(candidate.Path) > len(r.Path)
	if hasMoreTitles {
		return true
	}

	// It may send no file, or the path that the file had on its own machine.
	isInRepository := candidate.Scope != "" && !result.IsAbs(candidate.Scope)
	isOtherMachinesPath := result.IsAbs(r.Scope) && Ends(r.Scope, candidate.Scope)
	if isInRepository && (r.Scope == "" || isOtherMachinesPath) {
		return true
	}

	// It may have run in a subfolder.
	return !isKnown && isFromFurtherUp(candidate.Scope, r.Scope)
}
