package rule

import (
	"sickbay/internal/core/result"

	"golang.org/x/text/unicode/norm"
)

// Lookalike returns a rule that fits no test, but would fit a result if each accented letter had only one encoding.
// Names must match exactly, since runners tell the encodings apart. But no person can see the difference.
func (m *Matches) Lookalike(r *result.Result) *Rule {
	if len(m.index.accented) == 0 {
		return nil
	}

	composed := withComposedAccents(r)
	for _, rule := range m.index.accented {
		if len(m.fits[rule]) > 0 {
			continue
		}
		selector := Selector{Test: norm.NFC.String(rule.Test), Scope: norm.NFC.String(rule.Scope), Project: rule.Project}
		if isNameOf(selector.Test, composed.Test) && selector.narrowsTo(composed) {
			return rule
		}
	}
	return nil
}

// withComposedAccents returns what identifies a result, with each accented letter as a single code point.
func withComposedAccents(r *result.Result) *result.Result {
	composed := &result.Result{Test: r.Test, File: norm.NFC.String(r.File), Project: r.Project}
	composed.Scope = norm.NFC.String(r.Scope)
	composed.Params = norm.NFC.String(r.Params)
	composed.Path = make([]string, len(r.Path))
	for i, title := range r.Path {
		composed.Path[i] = norm.NFC.String(title)
	}
	return composed
}

// hasAccents reports whether a selector's name or scope has a letter that can be encoded in more than one way.
func hasAccents(s Selector) bool {
	text := s.Test + s.Scope
	return !norm.NFC.IsNormalString(text) || !norm.NFD.IsNormalString(text)
}
