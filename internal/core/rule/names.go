package rule

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/core/result"
)

// One test's titles are joined differently by its runner's formats, so a full
// name may use any separator of its style. The scope may come first.
var (
	proseSeparators = []string{" › ", " > ", " "}
	scopeSeparators = []string{"::", ".", "#", " › ", " > ", " "}
)

// names reports whether name is exactly t's full name or its own last title.
func names(name string, t result.Test) bool {
	name, ok := strings.CutSuffix(name, t.Params)
	if !ok {
		return false
	}
	separators := proseSeparators
	if t.Style == result.StyleGo || t.Style == result.StylePython {
		separators = []string{t.Style.Separator()}
	}
	return name == t.Title() || slices.ContainsFunc(separators, func(separator string) bool {
		before, ok := strings.CutSuffix(name, strings.Join(t.Path, separator))
		if !ok || before == "" {
			return ok
		}
		between, ok := strings.CutPrefix(before, t.Scope)
		return ok && t.Scope != "" && slices.Contains(scopeSeparators, between)
	})
}

// endings yields name and every end of it that could be a last title.
func endings(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if (i == 0 || strings.IndexByte(" .#:/", name[i-1]) >= 0) && !yield(name[i:]) {
				return
			}
		}
	}
}

// narrowsTo reports whether r is within the selector's scope and project.
func (s Selector) narrowsTo(r *result.Result) bool {
	return (s.Scope == "" || s.Scope == r.Scope || s.isFile(r.File)) && (s.Project == "" || s.Project == r.Project)
}

// isFile reports whether the selector's scope is a file. One that is still
// absolute comes from another machine's checkout, so only its end can be compared.
func (s Selector) isFile(file string) bool {
	scope := result.CleanPath(s.Scope)
	return scope == file || result.IsAbs(file) && strings.HasSuffix(file, "/"+scope)
}

// Tags yields the runner's own tags of a result, and each @word in its titles.
func Tags(r *result.Result) iter.Seq[string] {
	endsWord := func(c rune) bool {
		if c == '_' {
			return r.Style == result.StyleGo // which writes a space so
		}
		return c != '@' && c != '-' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	}
	return func(yield func(string) bool) {
		for _, tag := range r.Tags {
			if !yield(tag) {
				return
			}
		}
		for _, title := range r.Path {
			if !strings.Contains(title, "@") {
				continue
			}
			for word := range strings.FieldsFuncSeq(title, endsWord) {
				if word[0] == '@' && !yield(word) {
					return
				}
			}
		}
	}
}

// HasTag reports whether Tags yields tag.
func HasTag(r *result.Result, tag string) bool { return slices.Contains(slices.Collect(Tags(r)), tag) }

// typable reports whether a name can be shown, and given as an argument, as it is.
func typable(name string) bool {
	const longest = 500
	return name != "" && len(name) <= longest && name == strings.TrimSpace(name) && name[0] != '-' && name[0] != '@' &&
		!strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsGraphic(c) || c == unicode.ReplacementChar })
}
