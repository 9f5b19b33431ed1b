package rule

import (
	"slices"

	"sickbay/internal/core/result"

	"golang.org/x/text/unicode/norm"
)

// Lookalike returns a rule that fits no test, and would fit r if each accented letter had only one encoding.
// Names must match exactly, since runners tell the two apart, but no one can see the difference.
func (m *Matches) Lookalike(r *result.Result) *Rule {
	if len(m.accented) == 0 {
		return nil
	}
	composed := &result.Result{Test: r.Test, File: norm.NFC.String(r.File), Project: r.Project}
	composed.Scope, composed.Params, composed.Path = norm.NFC.String(r.Scope), norm.NFC.String(r.Params), slices.Clone(r.Path)
	for i, title := range r.Path {
		composed.Path[i] = norm.NFC.String(title)
	}
	for _, q := range m.accented {
		s := Selector{Scope: norm.NFC.String(q.Scope), Project: q.Project}
		if len(m.fits[q]) == 0 && names(norm.NFC.String(q.Test), composed.Test) && s.narrowsTo(composed) {
			return q
		}
	}
	return nil
}

func hasAccents(s Selector) bool {
	text := s.Test + s.Scope
	return !norm.NFC.IsNormalString(text) || !norm.NFD.IsNormalString(text)
}
