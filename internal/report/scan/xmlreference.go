package scan

import (
	"bytes"
	"strconv"
	"strings"
)

// longestReference is the length of the longest character reference that is resolved.
const longestReference = len("&#x0010FFFF;")

// entities are those that XML has built in.
var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// unescape returns the text that an attribute's value stands for.
func unescape(raw string) string { return validUTF8(resolveReferences(raw)) }

// withoutSplitReference cuts a chunk of text before a reference that may go on in the next chunk.
func withoutSplitReference(chunk []byte) []byte {
	ampersand := bytes.LastIndexByte(chunk, '&')
	if ampersand >= 0 && len(chunk)-ampersand < longestReference {
		return chunk[:ampersand]
	}
	return chunk
}

// resolveReferences resolves character references, illegal ones too. Any other "&" stays as it is.
func resolveReferences(s string) string {
	before, rest, found := strings.Cut(s, "&")
	if !found {
		return s
	}

	var resolved strings.Builder
	for found {
		resolved.WriteString(before)
		character, size := parseReference(rest[:min(len(rest), longestReference-len("&"))])
		resolved.WriteRune(character)
		before, rest, found = strings.Cut(rest[size:], "&")
	}
	resolved.WriteString(before)
	return resolved.String()
}

// parseReference reads what follows an "&", and returns the character meant and the number of bytes used.
// If it is no reference, the character is the "&" itself.
func parseReference(s string) (character rune, size int) {
	name, _, closed := strings.Cut(s, ";")
	if !closed {
		return '&', 0
	}
	size = len(name) + len(";")
	if entity, ok := entities[name]; ok {
		return entity, size
	}

	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		return '&', 0
	}
	base := 10
	if hexDigits, ok := strings.CutPrefix(digits, "x"); ok {
		digits = hexDigits
		base = 16
	}
	const runeBits = 31
	code, err := strconv.ParseUint(digits, base, runeBits)
	if err != nil {
		return '&', 0
	}
	return rune(code), size
}
