package rule

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
)

// HasRedactedName reports whether a secret was taken out of a test's titles or parameters.
func HasRedactedName(test result.Test) bool {
	return strings.Contains(test.Name(), redact.Mark)
}

// rename strips secrets from the names of tests, in place, as where a secret is a test's parameter.
// A piece of a name stays as it is if a rule depends on it.
func rename(results []*result.Result, strip func(string) string, snapshot Snapshot) {
	plan := renaming{stripped: map[piece]string{}, taken: map[piece]bool{}, newText: map[piece]string{}}
	affected := plan.findSecrets(results, strip)
	if len(affected) == 0 {
		return
	}

	// All pieces that rules need are known before any result changes, since results share pieces.
	rules := newRuleIndex(snapshot.allRules())
	for _, r := range affected {
		plan.keepWhatRulesNeed(r, &rules)
	}
	for _, r := range affected {
		plan.apply(r)
	}
}

// A piece is one part of what identifies a result. Tests are renamed piece by piece, and a piece gets the same new
// text in every result that has it. That keeps a test with its subtests, and keeps apart the tests that differed.
type piece struct {
	field field
	// within names the scope and the titles that lead to a title or a parameter set.
	within string
	text   string
}

// A field is where a piece is in a result. From 0 up, it is a position in the test's path.
type field int

const (
	scopeField field = -1 - iota
	fileField
	projectField
	paramsField
)

// withinSeparator joins the parts of piece.within. No name has it.
const withinSeparator = "\x00"

func piecesOf(r *result.Result) []piece {
	pieces := []piece{
		{field: scopeField, text: r.Scope},
		{field: fileField, text: r.File},
		{field: projectField, text: r.Project},
	}
	within := r.Scope
	for i, title := range r.Path {
		pieces = append(pieces, piece{field: field(i), within: within, text: title})
		within += withinSeparator + title
	}
	return append(pieces, piece{field: paramsField, within: within, text: r.Params})
}

// set gives this field of a result a new text.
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
		r.Path = slices.Clone(r.Path) // Several results may share one path.
		r.Path[f] = text
	}
}

// withoutSecrets returns the piece's text, stripped.
func (p piece) withoutSecrets(strip func(string) string) string {
	// The name of a Go subtest is split at each slash, which parts a URL's password from its scheme.
	// A scheme is put back for the moment, so that the password is recognized.
	followsURLScheme := strings.HasSuffix(p.within, ":"+withinSeparator)
	if followsURLScheme {
		const scheme = "x://"
		return strings.TrimPrefix(strip(scheme+p.text), scheme)
	}
	return strip(p.text)
}

// A renaming is the new text for the pieces of one report's names.
type renaming struct {
	// stripped holds each piece that is to be renamed, with its text after stripping.
	stripped map[piece]string
	// taken holds the pieces with a mark in them that some result has already, or has been given.
	taken map[piece]bool
	// newText holds the text that each renamed piece was given. That is its stripped text, made unique.
	newText map[piece]string
}

// findSecrets notes each piece that holds a secret or a mark, and returns the results that have a secret.
func (n *renaming) findSecrets(results []*result.Result, strip func(string) string) []*result.Result {
	var affected []*result.Result
	lastPlain := &result.Result{}
	for _, r := range results {
		if isPlain(r, lastPlain, strip) {
			lastPlain = r
			continue
		}

		holdsSecret := false
		for _, p := range piecesOf(r) {
			text := p.withoutSecrets(strip)
			if text != p.text {
				n.stripped[p] = text
				holdsSecret = true
			} else if strings.Contains(text, redact.Mark) {
				n.taken[p] = true
			}
		}
		if holdsSecret {
			affected = append(affected, r)
		}
	}
	return affected
}

// isPlain reports whether a result surely has no piece to strip and no mark, which is true of nearly all results.
// It allocates nothing, and does not look again at what the result shares with another that is known to be plain.
func isPlain(r, knownPlain *result.Result, strip func(string) string) bool {
	isSuspect := func(text string) bool {
		return text != "" && (strip(text) != text || strings.Contains(text, redact.Mark))
	}

	if r.Scope != knownPlain.Scope && isSuspect(r.Scope) {
		return false
	}
	if r.File != knownPlain.File && isSuspect(r.File) {
		return false
	}
	if r.Project != knownPlain.Project && isSuspect(r.Project) {
		return false
	}
	for _, title := range r.Path {
		mayEndPassword := strings.Contains(title, "@") // Only withoutSecrets can tell, as it knows the titles before.
		if mayEndPassword || isSuspect(title) {
			return false
		}
	}
	return !isSuspect(r.Params)
}

// keepWhatRulesNeed takes out of the renaming each piece of a result without which a rule would treat the result
// differently: would no longer pick it, or no longer leave it out.
func (n *renaming) keepWhatRulesNeed(r *result.Result, rules *ruleIndex) {
	before := effectsOn(r, rules)
	trial := *r
	for _, p := range piecesOf(r) {
		text, isSecret := n.stripped[p]
		if !isSecret {
			continue
		}

		p.field.set(&trial, text)
		if losesAny(before, effectsOn(&trial, rules)) {
			p.field.set(&trial, p.text)
			delete(n.stripped, p)
		}
	}
}

// A ruleEffect is a rule that names a result, with all else that the result's name decides about that rule.
type ruleEffect struct {
	rule                  *Rule
	protected, unmeasured bool
}

// effectsOn returns the effect of each rule that names a result in its scope and project.
func effectsOn(r *result.Result, rules *ruleIndex) []ruleEffect {
	var effects []ruleEffect
	for _, c := range rules.candidates(r) {
		rule := rules.rules[c.position]
		if !rule.narrowsTo(r) {
			continue
		}
		effects = append(effects, ruleEffect{
			rule:       rule,
			protected:  rule.leavesOutAsProtected(r),
			unmeasured: c.isUnmeasured(rule, r),
		})
	}
	return effects
}

// losesAny reports whether some effect from before a change is missing after it.
func losesAny(before, after []ruleEffect) bool {
	for _, effect := range before {
		if !slices.Contains(after, effect) {
			return true
		}
	}
	return false
}

// apply gives a result the new text of each of its pieces that is to be renamed.
func (n *renaming) apply(r *result.Result) {
	for _, p := range piecesOf(r) {
		text, isSecret := n.stripped[p]
		if !isSecret {
			continue
		}
		if n.newText[p] == "" {
			n.newText[p] = n.takeUniqueText(piece{field: p.field, within: p.within, text: text})
		}
		p.field.set(r, n.newText[p])
	}
}

// takeUniqueText returns a stripped piece's text, and notes it as taken.
// If another piece in the same place has that text already, a number is added after the first mark.
func (n *renaming) takeUniqueText(p piece) string {
	before, after, _ := strings.Cut(p.text, redact.Mark)
	for number := 2; n.taken[p]; number++ {
		p.text = before + redact.Mark + "#" + strconv.Itoa(number) + after
	}
	n.taken[p] = true
	return p.text
}
