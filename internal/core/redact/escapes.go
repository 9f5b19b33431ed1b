package redact

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
)

// An escapeReader returns the meaning and the length of the escape that a text starts with.
// The length is 0 if the text starts with none.
type escapeReader func(text string) (meaning string, length int)

// colourStarts are the ways in which an escape for a colour starts: with the terminal's escape character,
// or with what writers of XML put in its place, since XML cannot hold that character.
var colourStarts = []string{"\x1b[", "#x1B[", "&#27;[", "␛[", "\ufffd["}

// startsEscape says of each byte whether some kind of escape starts with it.
var startsEscape = func() (table [256]bool) {
	for _, start := range append([]string{`\`, "%", "+", "&", "'"}, colourStarts...) {
		table[start[0]] = true
	}
	return table
}()

// readEscape reads the escapes of terminals, string literals, URLs, XML and shells.
func readEscape(text string) (meaning string, length int) {
	if meaning, length := readColour(text); length > 0 {
		return meaning, length
	}
	switch text[0] {
	case '\\':
		return readBackslash(text)
	case '%':
		if code, ok := readHex(text[1:], len("XX")); ok {
			return string([]byte{byte(code)}), len("%XX")
		}
	case '+':
		return " ", 1
	case '&':
		return readEntity(text)
	case '\'':
		for _, quotedQuote := range []string{`'"'"'`, `'\''`} {
			if strings.HasPrefix(text, quotedQuote) {
				return "'", len(quotedQuote)
			}
		}
	}
	return "", 0
}

// readColour reads a terminal's escape for a colour or a style, which means nothing.
func readColour(text string) (meaning string, length int) {
	for _, start := range colourStarts {
		codes, starts := strings.CutPrefix(text, start)
		if !starts {
			continue
		}
		if rest, ends := strings.CutPrefix(strings.TrimLeft(codes, "0123456789;:"), "m"); ends {
			return "", len(text) - len(rest)
		}
	}
	return "", 0
}

// After a backslash, each of controlLetters stands for the character at the same position in controlCharacters.
const (
	controlLetters    = "nrtbfe"
	controlCharacters = "\n\r\t\b\f\x1b"
)

// readBackslash reads an escape of JSON, or of a string as Python, Go, JavaScript, Ruby or Java prints it.
func readBackslash(text string) (meaning string, length int) {
	if len(text) < 2 {
		return "", 0
	}
	switch c := text[1]; c {
	case 'u':
		return readUnicode(text)
	case 'U':
		if code, ok := readHex(text[2:], len("XXXXXXXX")); ok {
			return string(code), len(`\UXXXXXXXX`)
		}
	case 'x':
		if code, ok := readHex(text[2:], len("XX")); ok {
			return string([]byte{byte(code)}), len(`\xXX`)
		}
	default:
		if i := strings.IndexByte(controlLetters, c); i >= 0 {
			return controlCharacters[i : i+1], len(`\n`)
		}
		// Before other punctuation, such as & or %, a backslash more likely stands for itself.
		if strings.IndexByte("\\\"'`/#$", c) >= 0 {
			return text[1:2], len(`\"`)
		}
	}
	return "", 0
}

// readUnicode reads \uXXXX, or the two of those that JSON needs for a character such as an emoji.
func readUnicode(text string) (meaning string, length int) {
	const oneEscape = len(`\uXXXX`)
	first, ok := readHex(text[2:], len("XXXX"))
	if !ok {
		return "", 0
	}
	if rest, more := strings.CutPrefix(text[oneEscape:], `\u`); more && utf16.IsSurrogate(first) {
		if second, ok := readHex(rest, len("XXXX")); ok {
			return string(utf16.DecodeRune(first, second)), 2 * oneEscape
		}
	}
	return string(first), oneEscape
}

// readEntity reads an entity of XML or HTML, such as &amp; or &#38;.
func readEntity(text string) (meaning string, length int) {
	const longest = len("&#x10FFFF;")
	length = strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	entity := text[:length]
	meaning = html.UnescapeString(entity)

	isUnknown := meaning == entity
	startsAtLaterAmpersand := strings.Count(entity, "&") > 1
	if isUnknown || startsAtLaterAmpersand {
		return "", 0
	}
	return meaning, length
}

// readHex reads a hexadecimal number of exactly so many digits from the start of a text.
func readHex(text string, digits int) (rune, bool) {
	if len(text) < digits {
		return 0, false
	}
	const runeBits = 31 // A larger number would be a negative rune.
	code, err := strconv.ParseUint(text[:digits], 16, runeBits)
	return rune(code), err == nil
}
