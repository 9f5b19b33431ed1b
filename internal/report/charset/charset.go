// Package charset turns the bytes of a file into UTF-8. Windows tools often start a file with a byte order
// mark, and PowerShell redirects output as UTF-16, so whatever reads a user's file reads it through here.
//
// Bytes that are not marked as another encoding are left as they are, even if they are not valid UTF-8.
package charset

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's content as UTF-8, without its byte order mark.
func Decode[T string | []byte](content T) T {
	// There is no error, since the decoder replaces what it cannot decode.
	text, _, _ := transform.Bytes(newDecoder(encoding.Nop), []byte(content))
	return T(text)
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, newDecoder(encoding.Nop))
}

// declarationSize is how many bytes are searched for an XML declaration.
const declarationSize = 200

// NewDocumentReader is NewReader for a stream that may be XML, and so may declare its encoding.
// A byte order mark outranks the declaration.
func NewDocumentReader(r io.Reader) io.Reader {
	raw := bufio.NewReader(r)
	start, _ := raw.Peek(declarationSize) // An error comes again with the next read.
	declared := declaredEncoding(start)

	// Most reports need no decoding, and a decoder would copy them twice, a few kilobytes at a time.
	hasNoMark := len(start) > 0 && start[0] < utf8.RuneSelf
	if hasNoMark && declared == encoding.Nop {
		return raw
	}
	return transform.NewReader(raw, newDecoder(declared))
}

// newDecoder returns a decoder that goes by the byte order mark, or by the fallback if there is no mark.
func newDecoder(fallback encoding.Encoding) transform.Transformer {
	return unicode.BOMOverride(fallback.NewDecoder())
}

var xmlDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*encoding=["']([^"']+)`)
})

// declaredEncoding returns the encoding that an XML declaration names, or encoding.Nop if no decoding is needed.
func declaredEncoding(start []byte) encoding.Encoding {
	match := xmlDeclaration().FindSubmatch(start)
	if match == nil {
		return encoding.Nop
	}

	// A declaration that could be read as ASCII is not in UTF-16 or UTF-32, whatever it says.
	name := string(match[1])
	if strings.HasPrefix(strings.ToLower(name), "utf") {
		return encoding.Nop
	}

	declared, err := htmlindex.Get(name)
	if err != nil {
		return encoding.Nop
	}
	return declared
}
