package redact

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

const (
	// shortestValue keeps values such as "true" from being stripped out of every message.
	shortestValue = 6
	// shortestWord is for values that look made up. One shorter than shortestValue is stripped only as a whole word.
	shortestWord = 4
	// shortestPiece is how much of a secret is stripped by itself, as where a diff shows only the part that differs.
	shortestPiece = 12
	// deepestEscaping is enough for a URL in JSON in a Python string.
	deepestEscaping = 3
	// mostRepeats bounds the work at each byte of a text, where secrets repeat themselves or each other.
	mostRepeats = 16
)

// An index finds known values, and pieces of them, in one pass over a text however many values there are.
type index struct {
	// places says where each run of shortestValue bytes occurs in the needles.
	places map[string][]place
	// mayOccur has the hashes of those runs, which spares nearly every byte of a text the look into places.
	mayOccur [1 << 16]bool
	// words are the values that are too short for that.
	words []string
}

// A needle is one spelling of a secret.
type needle struct {
	text string
	// base64 means that the characters around it hold some bits of the secret too.
	base64 bool
}

type place struct {
	*needle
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
		for _, n := range spellings(value) {
			if !added[n.text] {
				added[n.text] = true
				x.add(&n)
			}
		}
	}
	return x
}

func (x *index) add(n *needle) {
	for offset := 0; offset+shortestValue <= len(n.text); offset++ {
		run := n.text[offset : offset+shortestValue]
		if offset == 0 || len(x.places[run]) < mostRepeats {
			x.places[run] = append(x.places[run], place{n, offset})
			x.mayOccur[hash(run)] = true
		}
	}
}

// hash mixes the first bytes of a run.
func hash(run string) uint16 {
	const goldenRatio = 0x9E3779B1
	word := uint32(run[0]) | uint32(run[1])<<8 | uint32(run[2])<<16 | uint32(run[3])<<24
	return uint16(word * goldenRatio >> 16)
}

// spellings returns the forms of a value that decoding a text's escapes does not turn back into the value.
func spellings(value string) []needle {
	all := []needle{
		{text: value},
		{text: latin1(value)},
		{text: strings.ReplaceAll(value, " ", "_")}, // as in the name of a Go subtest
		{text: regexp.QuoteMeta(value)},
		{text: hex.EncodeToString([]byte(value))},
	}
	// What looks like an escape within the value is decoded along with the text around it.
	decoded := value
	for range deepestEscaping {
		decoded = decode(decoded, readEscape).text
		all = append(all, needle{text: decoded})
	}
	// Base64 takes bytes in threes, so a value has three spellings, by what comes before it, such as "user:".
	for before := range 3 {
		padded := append(make([]byte, before), value...)
		const bitsPerCharacter = 6
		first := (before*8 + bitsPerCharacter - 1) / bitsPerCharacter
		last := len(padded) * 8 / bitsPerCharacter
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			all = append(all, needle{text: encoding.EncodeToString(padded)[first:last], base64: true})
		}
	}
	return all
}

// latin1 returns a value with one byte for each character that fits in one, as in Python's \xe9.
func latin1(value string) string {
	var narrow strings.Builder
	for _, c := range value {
		if c <= 0xFF {
			narrow.WriteByte(byte(c))
		} else {
			narrow.WriteRune(c)
		}
	}
	return narrow.String()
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

// findEscaped looks in a text as it is, and then under each of so many levels of escaping.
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
	return append(found, decoded.inSource(x.findEscaped(decoded.text, levels-1))...)
}

func (x *index) findLiteral(text string) []span {
	var found []span
	widened := 0 // Base64 up to here has been found already.
	for start := 0; start+shortestValue <= len(text); start++ {
		run := text[start : start+shortestValue]
		if !x.mayOccur[hash(run)] {
			continue
		}
		for _, p := range x.places[run] {
			s, isSecret := p.match(text, start)
			if !isSecret || p.base64 && s.end <= widened {
				continue
			}
			if p.base64 {
				s = wholeBase64(text, s, min(widened, s.start))
				widened = s.end
			}
			found = append(found, s)
		}
	}
	return found
}

// findWord returns the places where a word has no letter or digit beside it.
func findWord(text, word string) []span {
	isBoundary := func(i int) bool { return i < 0 || i >= len(text) || !isAlphanumeric(rune(text[i])) }
	var found []span
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return found
		}
		s := span{from + i, from + i + len(word)}
		if isBoundary(s.start-1) && isBoundary(s.end) {
			found = append(found, s)
		}
		from = s.start + 1
	}
}

// match returns as much of a text as agrees with the needle from this place on, and whether that gives the secret away.
func (p place) match(text string, start int) (_ span, isSecret bool) {
	if beganEarlier := p.offset > 0 && start > 0 && text[start-1] == p.text[p.offset-1]; beganEarlier {
		return span{}, false
	}
	rest := p.text[p.offset:]
	length := shortestValue
	for length < len(rest) && start+length < len(text) && text[start+length] == rest[length] {
		length++
	}
	s := span{start, start + length}
	before, after := text[:s.start], text[s.end:]
	startIsExplained := p.offset == 0 || slices.ContainsFunc(ellipses, func(e string) bool { return strings.HasSuffix(before, e) })
	endIsExplained := length == len(rest) || slices.ContainsFunc(ellipses, func(e string) bool { return strings.HasPrefix(after, e) })
	if startIsExplained && endIsExplained {
		return s, true
	}
	return s, length >= shortestPiece && isToken(text[s.start:s.end])
}

// ellipses are what runners put where they cut a long value.
var ellipses = []string{"...", "…"}

// wholeBase64 widens a span to the letters and digits around it, but not to before floor, and to any padding.
func wholeBase64(text string, s span, floor int) span {
	s.start = floor + len(strings.TrimRightFunc(text[floor:s.start], isAlphanumeric))
	after := strings.TrimLeftFunc(text[s.end:], isAlphanumeric)
	s.end = len(text) - len(strings.TrimLeft(after, "="))
	return s
}
