package redact

import "strings"

const (
	// shortestValue keeps values such as "true" from being stripped out of every message.
	shortestValue = 6
	// shortestWord is the lower limit for values that look made up.
	// A value that is shorter than shortestValue is stripped only where it is a whole word.
	shortestWord = 4
	// shortestPiece is how much of a secret is stripped by itself, as where a diff shows only the part that differs.
	shortestPiece = 12
	// deepestEscaping is enough for a URL in JSON in a Python string.
	deepestEscaping = 3
	// mostRepeats bounds the work at each byte of a text, where secrets repeat themselves or each other.
	mostRepeats = 16
)

// An index finds known values, and pieces of them, in one pass over a text, however many values there are.
// It goes by fragments: a fragment is any shortestValue bytes in a row.
type index struct {
	// places says where each fragment occurs in the spellings of the values.
	places map[string][]place
	// mayOccur has the hashes of those fragments, which spares nearly every byte of a text the look into places.
	mayOccur [1 << 16]bool
	// words are the values that are too short to have a fragment.
	words []string
}

// A place is an offset in one spelling of a secret.
type place struct {
	*spelling
	offset int
}

func newIndex(values []string) *index {
	x := &index{places: map[string][]place{}}
	added := map[string]bool{}
	for _, value := range values {
		if len(value) < shortestValue {
			x.words = append(x.words, value)
			continue
		}
		for _, spelled := range spellingsOf(value) {
			if !added[spelled.text] {
				added[spelled.text] = true
				x.add(&spelled)
			}
		}
	}
	return x
}

// add indexes the fragments of a spelling. Its first fragment is always indexed, so that the whole is always found.
func (x *index) add(spelled *spelling) {
	for offset := 0; offset+shortestValue <= len(spelled.text); offset++ {
		fragment := spelled.text[offset : offset+shortestValue]
		if offset == 0 || len(x.places[fragment]) < mostRepeats {
			x.places[fragment] = append(x.places[fragment], place{spelling: spelled, offset: offset})
			x.mayOccur[hash(fragment)] = true
		}
	}
}

// hash mixes the first four bytes of a fragment, by Fibonacci hashing.
func hash(fragment string) uint16 {
	const goldenRatio = 0x9E3779B1
	word := uint32(fragment[0]) | uint32(fragment[1])<<8 | uint32(fragment[2])<<16 | uint32(fragment[3])<<24
	return uint16(word * goldenRatio >> 16)
}

// find returns the places of known values in a text. It does not look into marks, since a password may be "redacted".
func (x *index) find(text string) []span {
	if len(x.places) == 0 && len(x.words) == 0 {
		return nil
	}

	var found []span
	offset := 0
	for unmarked := range strings.SplitSeq(text, Mark) {
		found = append(found, shift(x.findEscaped(unmarked, deepestEscaping), offset)...)
		offset += len(unmarked) + len(Mark)
	}
	return found
}

// findEscaped looks for known values in a text as it is, and then under each of so many levels of escaping.
func (x *index) findEscaped(text string, levels int) []span {
	found := x.findLiteral(text)
	for _, word := range x.words {
		found = append(found, findWord(text, word)...)
	}
	if levels == 0 {
		return found
	}

	decoded := decode(text, readEscape)
	if len(decoded.escapes) == 0 {
		return found
	}
	foundInDecoded := x.findEscaped(decoded.text, levels-1)
	return append(found, decoded.inSource(foundInDecoded)...)
}

// findLiteral returns the places where a text has a spelling of a known value, or a telling piece of one.
func (x *index) findLiteral(text string) []span {
	var found []span
	base64End := 0 // Base64 up to here has been found already.
	for start := 0; start+shortestValue <= len(text); start++ {
		fragment := text[start : start+shortestValue]
		if !x.mayOccur[hash(fragment)] {
			continue
		}

		for _, p := range x.places[fragment] {
			matched, isSecret := p.match(text, start)
			if !isSecret {
				continue
			}
			if p.base64 {
				if matched.end <= base64End {
					continue
				}
				matched = wholeBase64(text, matched, min(base64End, matched.start))
				base64End = matched.end
			}
			found = append(found, matched)
		}
	}
	return found
}

// findWord returns the places where a text has a word with no letter or digit beside it.
func findWord(text, word string) []span {
	isBoundary := func(i int) bool { return i < 0 || i >= len(text) || !isAlphanumeric(rune(text[i])) }

	var found []span
	from := 0
	for {
		distance := strings.Index(text[from:], word)
		if distance < 0 {
			return found
		}
		start := from + distance
		end := start + len(word)
		if isBoundary(start-1) && isBoundary(end) {
			found = append(found, span{start: start, end: end})
		}
		from = start + 1
	}
}

// match is given a text that has the place's fragment at start. It returns as much of the text as agrees with the
// spelling from there on, and whether that gives the secret away. It does if it is the whole spelling, or a part that
// an ellipsis cuts off, or a long piece that looks like a token.
func (p place) match(text string, start int) (matched span, isSecret bool) {
	beganEarlier := p.offset > 0 && start > 0 && text[start-1] == p.text[p.offset-1]
	if beganEarlier {
		return span{}, false // The match from the byte before has covered this one.
	}

	rest := p.text[p.offset:]
	length := shortestValue
	for length < len(rest) && start+length < len(text) && text[start+length] == rest[length] {
		length++
	}
	matched = span{start: start, end: start + length}

	startIsExplained := p.offset == 0 || endsWithEllipsis(text[:matched.start])
	endIsExplained := length == len(rest) || startsWithEllipsis(text[matched.end:])
	if startIsExplained && endIsExplained {
		return matched, true
	}
	return matched, length >= shortestPiece && isToken(matched.in(text))
}

// startsWithEllipsis reports whether a text starts with what runners put where they cut a long value.
func startsWithEllipsis(text string) bool {
	return strings.HasPrefix(text, "...") || strings.HasPrefix(text, "…")
}

// endsWithEllipsis reports whether a text ends with what runners put where they cut a long value.
func endsWithEllipsis(text string) bool {
	return strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
}

// wholeBase64 widens a span to the letters and digits around it, and to any padding. It starts no earlier than floor.
func wholeBase64(text string, s span, floor int) span {
	before := strings.TrimRightFunc(text[floor:s.start], isAlphanumeric)
	after := strings.TrimLeftFunc(text[s.end:], isAlphanumeric)
	after = strings.TrimLeft(after, "=")
	return span{start: floor + len(before), end: len(text) - len(after)}
}
