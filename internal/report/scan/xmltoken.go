package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A tokenizer splits XML into tags. encoding/xml will not serve: it rejects the
// control characters that complete reports hold, keeps all captured output in
// memory, and takes longer to tokenise a report than gate may take in all.
type tokenizer struct {
	r     io.Reader
	buf   []byte // input; buf[pos:] is unread
	pos   int
	lines int // line ends before buf
	eof   bool
	err   error

	open     []string // names of the open elements
	attrs    []attribute
	selfEnds bool // the last tag ended in "/>"
	comment  Text
	strings  map[string]string
}

// An attribute points into the buffer, so it lasts only until the next token.
type attribute struct{ name, value []byte }

type token uint8

const (
	endOfInput token = iota
	startTag
	endTag
	comment
	ignored // CDATA, a declaration or a processing instruction
)

func newTokenizer(r io.Reader) tokenizer {
	return tokenizer{r: r, buf: make([]byte, 0, 64<<10), strings: map[string]string{}}
}

// Fail ends the walk with err, unless it has ended.
func (t *tokenizer) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *tokenizer) malformed(format string, args ...any) {
	line := t.lines + bytes.Count(t.buf[:t.pos], []byte("\n")) + 1
	t.Fail(fmt.Errorf("it is not well-formed XML on line %d: %s", line, fmt.Sprintf(format, args...)))
}

// next reads one token. Character data on the way goes to text, if that is not nil.
func (t *tokenizer) next(text *Text) token {
	if t.selfEnds {
		t.selfEnds = false
		t.open = t.open[:len(t.open)-1]
		return endTag
	}
	if !t.characters(text) {
		if len(t.open) > 0 {
			t.Fail(ErrTruncated)
		}
		return endOfInput
	}
	switch {
	case t.accept("</"):
		t.endTag()
		return endTag
	case t.accept("<!--"):
		t.comment = Text{}
		t.through("-->", &t.comment)
		return comment
	case t.accept("<![CDATA["):
		if len(t.open) == 0 {
			t.Fail(ErrTrailing)
		}
		t.through("]]>", text)
	case t.accept("<?"):
		t.through("?>", nil)
	case t.accept("<!"):
		t.declaration()
	default:
		t.startTag()
		return startTag
	}
	return ignored
}

// fill reads more input, and reports whether there was any.
func (t *tokenizer) fill() bool {
	if t.eof || t.err != nil {
		return false
	}
	t.lines += bytes.Count(t.buf[:t.pos], []byte("\n"))
	t.buf, t.pos = t.buf[:copy(t.buf, t.buf[t.pos:])], 0
	if len(t.buf) >= MaxToken {
		t.Fail(ErrTooLong)
		return false
	}
	// Doubling and filling the buffer keeps a long tag, which is scanned anew each time, linear.
	t.buf = slices.Grow(t.buf, len(t.buf))
	n, err := io.ReadFull(t.r, t.buf[len(t.buf):min(cap(t.buf), MaxToken)])
	t.buf = t.buf[:len(t.buf)+n]
	if t.eof = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !t.eof {
		t.Fail(err)
	}
	return n > 0
}

func (t *tokenizer) accept(prefix string) bool {
	if len(t.buf)-t.pos < len(prefix) {
		t.fill()
	}
	rest := t.buf[t.pos:]
	if len(rest) < len(prefix) || rest[1] != prefix[1] || string(rest[:len(prefix)]) != prefix {
		return false
	}
	t.pos += len(prefix)
	return true
}

// longestReference bounds a character reference that a buffer's end may split.
const longestReference = len("&#x0010FFFF;")

// characters reads up to the next "<", and reports whether there is one.
func (t *tokenizer) characters(text *Text) bool {
	for {
		chunk := t.buf[t.pos:]
		end := bytes.IndexByte(chunk, '<')
		if end >= 0 {
			chunk = chunk[:end]
		} else if amp := bytes.LastIndexByte(chunk, '&'); amp >= 0 && len(chunk)-amp < longestReference && text != nil {
			chunk = chunk[:amp]
		}
		if text != nil {
			text.Add(references(string(chunk)))
		} else if len(t.open) == 0 && len(bytes.Trim(chunk, " \t\r\n\x00")) > 0 {
			t.Fail(ErrTrailing)
		}
		t.pos += len(chunk)
		if end >= 0 {
			return true
		}
		if !t.fill() {
			return false
		}
	}
}

// through reads past the next end, and adds what came before it to text.
func (t *tokenizer) through(end string, text *Text) {
	for {
		chunk := t.buf[t.pos:]
		n := bytes.Index(chunk, []byte(end))
		found := n >= 0
		if !found {
			n = max(len(chunk)-len(end), 0)
		}
		if text != nil {
			text.Add(string(chunk[:n]))
		}
		t.pos += n
		if found {
			t.pos += len(end)
			return
		}
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
	}
}

// declaration skips a DOCTYPE, with any declarations inside it.
func (t *tokenizer) declaration() {
	for depth := 1; depth > 0 && t.err == nil; {
		if t.pos == len(t.buf) && !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
		if t.accept("<!--") {
			t.through("-->", nil)
			continue
		}
		c := t.buf[t.pos]
		t.pos++
		switch c {
		case '"', '\'':
			t.through(string(c), nil)
		case '<':
			depth++
		case '>':
			depth--
		}
	}
}

func (t *tokenizer) endTag() {
	end := bytes.IndexByte(t.buf[t.pos:], '>')
	for ; end < 0; end = bytes.IndexByte(t.buf[t.pos:], '>') {
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
	}
	name := localName(bytes.TrimSpace(t.buf[t.pos : t.pos+end]))
	if len(t.open) == 0 || string(name) != t.open[len(t.open)-1] {
		t.malformed("</%.40s> does not close the open element", name)
		return
	}
	t.pos += end + 1
	t.open = t.open[:len(t.open)-1]
}

func (t *tokenizer) startTag() {
	name, size := t.parseTag(t.buf[t.pos:])
	for ; size == 0; name, size = t.parseTag(t.buf[t.pos:]) {
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
	}
	t.pos += size
	if t.open = append(t.open, t.shared(localName(name))); len(t.open) > MaxDepth {
		t.Fail(ErrTooDeep)
	}
}

// parseTag reads the start tag at the front of b. Its size is 0 if b ends first, or on an error.
func (t *tokenizer) parseTag(b []byte) (name []byte, size int) {
	t.attrs = t.attrs[:0]
	name, rest := cutName(b[1:])
	for {
		rest = skipSpace(rest)
		switch {
		case len(rest) == 0 || string(rest) == "/":
			return nil, 0
		case len(name) == 0:
			t.malformed(`"<" starts no tag; text must write it as "&lt;"`)
			return nil, 0
		case rest[0] == '>':
			return name, len(b) - len(rest) + 1
		case rest[0] == '/' && rest[1] == '>':
			t.selfEnds = true
			return name, len(b) - len(rest) + 2
		}
		rest = t.parseAttribute(rest)
	}
}

// parseAttribute reads one attribute and returns what follows: nothing if b ends first, or on an error.
func (t *tokenizer) parseAttribute(b []byte) []byte {
	name, b := cutName(b)
	b, equals := bytes.CutPrefix(skipSpace(b), []byte("="))
	if b = skipSpace(b); len(b) == 0 {
		return nil
	}
	if len(name) == 0 || !equals || b[0] != '"' && b[0] != '\'' {
		t.malformed(`an attribute is not written as name="value"`)
		return nil
	}
	end := bytes.IndexByte(b[1:], b[0])
	if end < 0 {
		return nil
	}
	t.attrs = append(t.attrs, attribute{name, b[1 : 1+end]})
	return b[end+2:]
}

func (t *tokenizer) attr(name string) ([]byte, bool) {
	for _, a := range t.attrs {
		if string(a.name) == name {
			return a.value, true
		}
	}
	return nil, false
}

// shared returns the one copy of a value that is kept for this document.
func (t *tokenizer) shared(raw []byte) string {
	const most = 1 << 12 // repeats come close together, so forgetting costs little
	s, ok := t.strings[string(raw)]
	if !ok {
		if len(t.strings) == most {
			clear(t.strings)
		}
		key := string(raw)
		s = valid(references(key))
		t.strings[key] = s
	}
	return s
}

var endsName = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '/': true, '>': true, '<': true, '=': true, '"': true, '\'': true}

func cutName(b []byte) (name, rest []byte) {
	i := 0
	for i < len(b) && !endsName[b[i]] {
		i++
	}
	return b[:i], b[i:]
}

func skipSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	return b
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

func unescape(raw []byte) string { return valid(references(string(raw))) }

// references resolves character references, illegal ones too. Any other "&" stays as it is.
func references(s string) string {
	before, rest, found := strings.Cut(s, "&")
	if !found {
		return s
	}
	var b strings.Builder
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		b.WriteString(before)
		r, size := reference(rest[:min(len(rest), longestReference-1)])
		b.WriteRune(r)
		rest = rest[size:]
	}
	b.WriteString(before)
	return b.String()
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// reference reads what follows an "&", and returns the character meant and the bytes used.
func reference(s string) (rune, int) {
	name, _, closed := strings.Cut(s, ";")
	if r, ok := entities[name]; ok && closed {
		return r, len(name) + 1
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	if code, err := strconv.ParseUint(digits, base, 31); err == nil && numeric && closed {
		return rune(code), len(name) + 1
	}
	return '&', 0
}
