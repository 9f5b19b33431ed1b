package redact

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
)

// A spelling is one way in which a secret may appear in a text.
type spelling struct {
	text string
	// base64 means that the characters around the spelling hold some bits of the secret too.
	base64 bool
}

// spellingsOf returns a secret as it is, and in each form that decoding a text's escapes does not turn back into it.
func spellingsOf(secret string) []spelling {
	all := []spelling{
		{text: secret},
		{text: latin1(secret)},
		{text: strings.ReplaceAll(secret, " ", "_")}, // Go writes the name of a subtest so.
		{text: regexp.QuoteMeta(secret)},
		{text: hex.EncodeToString([]byte(secret))},
	}

	// What looks like an escape within the secret is decoded along with the text around it.
	decoded := secret
	for range deepestEscaping {
		decoded = decode(decoded, readEscape).text
		all = append(all, spelling{text: decoded})
	}
	return append(all, base64Spellings(secret)...)
}

// base64Spellings returns the characters of base64 that depend only on a secret. Base64 takes bytes in threes,
// so in each alphabet a secret has three spellings, by the length of what comes before it, such as "user:".
func base64Spellings(secret string) []spelling {
	const (
		bytesPerGroup    = 3
		bitsPerByte      = 8
		bitsPerCharacter = 6
	)

	var all []spelling
	for bytesBefore := range bytesPerGroup {
		padded := append(make([]byte, bytesBefore), secret...)
		start := (bytesBefore*bitsPerByte + bitsPerCharacter - 1) / bitsPerCharacter // Rounded up.
		end := len(padded) * bitsPerByte / bitsPerCharacter                          // Rounded down.
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			all = append(all, spelling{text: encoding.EncodeToString(padded)[start:end], base64: true})
		}
	}
	return all
}

// latin1 returns a value with one byte for each character that fits in one, as in Python's \xe9.
func latin1(value string) string {
	var narrow strings.Builder
	for _, c := range value {
		if c <= unicode.MaxLatin1 {
			narrow.WriteByte(byte(c))
		} else {
			narrow.WriteRune(c)
		}
	}
	return narrow.String()
}
