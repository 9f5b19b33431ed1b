package rule

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
)

// mark is what a Redaction leaves where a secret was. It repeats that of the package redact, which this one may not import.
const mark = "[redacted]"

// A piece is one part of what identifies a result. Tests are renamed piece by piece, and a piece gets the same new
// text in every result that has it. That keeps a test with its subtests, and tests that differed apart.
type piece struct {
	field field
	// within names the scope and the titles that lead to a title or a parameter set.
	within string
	text   string
}

// A field is where a piece is in a result. From 0 up, it is a position in the path.
type field int

const (
	scopeField field = -1 - iota
	fileField
	projectField
	paramsField
)

func piecesOf(r *result.Result) []piece {
	pieces := []piece{{scopeField, "", r.Scope}, {fileField, "", r.File}, {projectField, "", r.Project}}
	within := r.Scope
	for i, title := range r.Path {
		pieces = append(pieces, piece{field(i), within, title})
		within += "\x00" + title
	}
	return append(pieces, piece{paramsField, within, r.Params})
}

func (f field) set(r *result.Result, text string) {
	switch f {
	case scopeField:
		r.Scope = text
	case fileField:
		r.File = text
	case projectField:
		r.Project = text
	case paramsField:
		r.Params = text
	default:
		r.Path = slices.Clone(r.Path) // Results may share one.
		r.Path[f] = text
	}
}

// stripped returns a piece's text without its secrets.
func (p piece) stripped(strip func(string) string) string {
	// The name of a Go subtest is split at each slash, which parts a URL's password from its scheme.
	if strings.HasSuffix(p.within, ":\x00") {
		const scheme = "x://"
		return strings.TrimPrefix(strip(scheme+p.text), scheme)
	}
	return strip(p.text)
}

// rename strips the names of tests, as where a secret is a parameter. A piece stays if a rule depends on it.
func rename(results []*result.Result, strip func(string) string, snapshot Snapshot) {
	stripped := map[piece]string{}
	taken := map[piece]bool{}
	var affected []*result.Result
	lastPlain := &result.Result{}
	for _, r := range results {
		if isPlain(r, lastPlain, strip) {
			lastPlain = r
			continue
		}
		holdsSecret := false
		for _, p := range piecesOf(r) {
			if text := p.stripped(strip); text != p.text {
				stripped[p] = text
				holdsSecret = true
			} else if strings.Contains(text, mark) {
				taken[p] = true
			}
		}
		if holdsSecret {
			affected = append(affected, r)
		}
	}
	if len(affected) == 0 {
		return
	}
	matches := Match(slices.Concat(snapshot.Rules, snapshot.Dormant), nil)
	for _, r := range affected {
		keepWhatRulesNeed(r, stripped, matches)
	}
	given := map[piece]string{}
	for _, r := range affected {
		for _, p := range piecesOf(r) {
			text, isSecret := stripped[p]
			if !isSecret {
				continue
			}
			if given[p] == "" {
				given[p] = claim(piece{p.field, p.within, text}, taken)
			}
			p.field.set(r, given[p])
		}
	}
}

// isPlain reports whether a result surely has no piece to strip and no mark, as nearly all have not.
// It allocates nothing, and does not look again at what the result shares with another that is plain.
func isPlain(r, plain *result.Result, strip func(string) string) bool {
	isSuspect := func(text string) bool { return text != "" && (strip(text) != text || strings.Contains(text, mark)) }
	mayEndPassword := func(title string) bool { return strings.Contains(title, "@") }
	switch {
	case r.Scope != plain.Scope && isSuspect(r.Scope), r.File != plain.File && isSuspect(r.File):
		return false
	case r.Project != plain.Project && isSuspect(r.Project), isSuspect(r.Params):
		return false
	}
	return !slices.ContainsFunc(r.Path, isSuspect) && !slices.ContainsFunc(r.Path, mayEndPassword)
}

// keepWhatRulesNeed takes out of stripped each piece of r without which a rule would no longer pick r, or spare it.
func keepWhatRulesNeed(r *result.Result, stripped map[piece]string, matches *Matches) {
	before := matches.bearingOn(r)
	renamed := *r
	for _, p := range piecesOf(r) {
		text, isSecret := stripped[p]
		if !isSecret {
			continue
		}
		p.field.set(&renamed, text)
		after := matches.bearingOn(&renamed)
		if slices.ContainsFunc(before, func(b bearing) bool { return !slices.Contains(after, b) }) {
			p.field.set(&renamed, p.text)
			delete(stripped, p)
		}
	}
}

// A bearing is a rule that names a result, with all else that the result's name decides about it.
type bearing struct {
	rule               *Rule
	spared, unmeasured bool
}

func (m *Matches) bearingOn(r *result.Result) (all []bearing) {
	for _, c := range m.candidates(r) {
		if q := m.rules[c.position]; q.narrowsTo(r) {
			all = append(all, bearing{q, q.Spares != nil && q.Spares.Covers(r), c.unmeasured(q, r)})
		}
	}
	return all
}

// claim returns a stripped piece's text, with a number after its mark if another piece in its place has that text.
func claim(p piece, taken map[piece]bool) string {
	before, after, _ := strings.Cut(p.text, mark)
	for number := 2; taken[p]; number++ {
		p.text = before + mark + "#" + strconv.Itoa(number) + after
	}
	taken[p] = true
	return p.text
}

// HasRedactedName reports whether a secret was taken out of a test's titles or parameters.
func HasRedactedName(t result.Test) bool { return strings.Contains(t.Name(), mark) }

// Offers returns for each of some results the selector to suggest for it, or nil if there is none that would work.
// A runner knows a test only by its real name. So for a redacted one it is that of the test that it is a part of.
func Offers(some, all []*result.Result) []*Selector {
	nameable := make([]*result.Result, len(some))
	for i, r := range some {
		nameable[i] = &result.Result{Test: nearestUnredacted(r.Test)}
	}
	offers := make([]*Selector, len(some))
	unscoped := map[int]*Rule{}
	var unscopedRules []*Rule
	for i, selector := range Selectors(nameable, all) {
		t := nameable[i].Test
		switch {
		case HasRedactedName(t):
		case !strings.Contains(t.Scope, mark):
			offers[i] = &selector
		case typable(t.Name()) && len(unscoped) < mostByName:
			unscoped[i] = &Rule{Selector: Selector{Test: t.Name()}}
			unscopedRules = append(unscopedRules, unscoped[i])
		}
	}
	// An ID depends on the scope too, so with a redacted scope only a name that fits no other test will do.
	matches := Match(unscopedRules, all)
	for i, q := range unscoped {
		if len(matches.Fits(q)) == 1 {
			offers[i] = &q.Selector
		}
	}
	return offers
}

// nearestUnredacted returns t or the nearest test that it is a part of whose name is whole, or else the outermost.
func nearestUnredacted(t result.Test) result.Test {
	for HasRedactedName(t) {
		parent, ok := t.Parent()
		if !ok {
			break
		}
		t = parent
		// The slashes of a URL only seem to start subtests.
		if last := len(t.Path) - 1; t.Style == result.StyleGo && last > 1 && t.Path[last] == "" {
			t.Path = t.Path[:last-1]
		}
	}
	return t
}
