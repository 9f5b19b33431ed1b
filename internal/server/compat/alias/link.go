// Package alias says which of a suite's tests another tool's names stand for. It does no I/O.
package alias

import (
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// Known holds a suite's tests by the words of their names, which are the same however a tool divides them into titles.
type Known map[string][]*result.Result

// Index returns some tests as Known.
func Index(tests []*result.Result) Known {
	k := Known{}
	for _, r := range tests {
		name := Words(r.Name())
		k[name] = append(k[name], r)
	}
	return k
}

var separators = strings.NewReplacer(" › ", " ", " > ", " ", "::", " ")

// Words returns a full name with spaces between its titles.
func Words(name string) string { return separators.Replace(name) }

// Link gives each result the identity of the one known test that fits it, if there is one.
// It does so afresh each time, since a link must end once a second test fits.
func (k Known) Link(results []*result.Result) {
	fits, claims := make([]*result.Result, len(results)), map[[2]string]int{}
	rooted := 0 // how many more results have a known test's whole path than only the end of one
	for i, r := range results {
		fit := k.Fit(r)
		switch fits[i] = fit; {
		case fit != nil && deeper(fit.Scope, r.Scope):
			rooted--
		case fit != nil && fit.Scope == r.Scope, k.has(r):
			rooted++
		}
		if claims[[2]string{r.ID(), r.Project}]++; fit != nil {
			claims[[2]string{fit.ID(), r.Project}]++
		} else if first := k.firstNamesake(r); first != nil {
			claims[[2]string{first.ID(), r.Project}]++ // of namesakes that are not all known, any could be the one that is
		}
	}
	for i, r := range results {
		// Where most paths start at the repository's root, a short one is a new file's, and not the end of another's.
		if fit := fits[i]; fit != nil && claims[[2]string{fit.ID(), r.Project}] == 1 && (rooted < 0 || !deeper(fit.Scope, r.Scope)) {
			r.Test, r.File = fit.Test, fit.File
			r.Tags = slices.Concat(fit.Tags, slices.DeleteFunc(r.Tags, func(tag string) bool { return slices.Contains(fit.Tags, tag) }))
		} else if own := k.own(r); own != nil {
			complete(r, own)
		}
	}
}

// complete gives a result the tags and the file of its known test, if it has none. Not every format
// has them, and a test must not lose its protection by coming in one that does not.
func complete(r, known *result.Result) {
	if r.Tags == nil {
		r.Tags = known.Tags
	}
	if r.File == "" {
		r.File = known.File
	}
}

// firstNamesake returns what fits the first test of r's name, if r is a later one.
func (k Known) firstNamesake(r *result.Result) *result.Result {
	if r.Ordinal == 0 {
		return nil
	}
	first := *r
	first.Ordinal = 0
	return k.Fit(&first)
}

func (k Known) own(r *result.Result) *result.Result {
	named := k[Words(r.Name())]
	if i := slices.IndexFunc(named, func(c *result.Result) bool { return c.Equal(r.Test) }); i >= 0 {
		return named[i]
	}
	return nil
}

func (k Known) has(r *result.Result) bool { return k.own(r) != nil }

// Fit returns the one known test that is a fuller description of r's, or nil.
func (k Known) Fit(r *result.Result) (fit *result.Result) {
	known := k.has(r)
	for _, c := range k[Words(r.Name())] {
		placed := c.Scope == r.Scope && len(c.Path) > len(r.Path) ||
			c.Scope != "" && !result.IsAbs(c.Scope) && (r.Scope == "" || result.IsAbs(r.Scope) && Ends(r.Scope, c.Scope)) ||
			!known && deeper(c.Scope, r.Scope)
		switch {
		case !placed || c.Ordinal != r.Ordinal || len(c.Path) < len(r.Path):
		case fit != nil && !fit.Equal(c.Test):
			return nil
		default:
			fit = c
		}
	}
	return fit
}

// deeper reports whether a path from the repository's root is what another would be from a folder further up.
func deeper(whole, end string) bool {
	return end != "" && !result.IsAbs(whole) && strings.HasSuffix(whole, "/"+end)
}

// Ends reports whether a path is another, or ends with it.
func Ends(whole, end string) bool {
	return end != "" && (whole == end || strings.HasSuffix(whole, "/"+end))
}

// A WorkingFolder is where a client ran: its working directory, and that folder's path in the repository. Either may be unknown.
type WorkingFolder struct{ Dir, Prefix string }

// Path returns a file's from the repository's root, if that can be told.
func (p WorkingFolder) Path(file string) string {
	if file = result.CleanPath(file); p.Dir != "" {
		file = strings.TrimPrefix(file, result.CleanPath(p.Dir)+"/")
	}
	if file == "" || result.IsAbs(file) {
		return file
	}
	return path.Join(result.CleanPath(p.Prefix), file)
}

// Locate makes the files of results relative to the repository, and their scopes too where those are files.
func (p WorkingFolder) Locate(results []*result.Result) {
	for _, r := range results {
		file := p.Path(r.File)
		if r.Scope == r.File {
			r.Scope = file
		}
		r.File = file
	}
}
