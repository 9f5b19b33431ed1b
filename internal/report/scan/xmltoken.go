package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A tokenizer splits XML into tags. encoding/xml will not serve: it rejects the
// control characters that complete reports hold, keeps all captured output in
// memory, and takes longer to tokenise a report than gate may take in all.
type tokenizer struct {
	r           io.Reader
	buf         []byte // input; buf[pos:] is unread
	pos         int
	linesBefore int // line ends in the input that has left buf
	eof         bool
	err         error

	open        []string    // names of the open elements
	attrs       []attribute // of the last start tag
	selfClosing bool        // The last tag ended in "/>", so the next token is its end.
	comment     Text        // of the last comment
	interned    map[string]string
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
	return tokenizer{r: r, buf: make([]byte, 0, initialBufferSize), interned: map[string]string{}}
}

// Fail ends the walk with err, unless it has ended.
func (t *tokenizer) Fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// malformed ends the walk with a syntax error on the current line.
func (t *tokenizer) malformed(format string, args ...any) {
	line := t.linesBefore + bytes.Count(t.buf[:t.pos], []byte("\n")) + 1
	t.Fail(fmt.Errorf("it is not well-formed XML on line %d: %s", line, fmt.Sprintf(format, args...)))
}

// next reads one token. Character data on the way goes to text, if that is not nil.
func (t *tokenizer) next(text *Text) token {
	if t.selfClosing {
		t.selfClosing = false
		t.open = t.open[:len(t.open)-1]
		return endTag
	}

	foundMarkup := t.readCharacters(text)
	if !foundMarkup {
		if len(t.open) > 0 {
			t.Fail(ErrTruncated)
		}
		return endOfInput
	}

	switch {
	case t.accept("</"):
		t.readEndTag()
		return endTag
	case t.accept("<!--"):
		t.comment = Text{}
		t.readThrough("-->", &t.comment)
		return comment
	case t.accept("<![CDATA["):
		if len(t.open) == 0 {
			t.Fail(ErrTrailing)
		}
		t.readThrough("]]>", text)
		return ignored
	case t.accept("<?"):
		t.readThrough("?>", nil)
		return ignored
	case t.accept("<!"):
		t.skipDeclaration()
		return ignored
	default:
		t.readStartTag()
		return startTag
	}
}

// fill drops the input that has been read, reads more, and reports whether there was any.
func (t *tokenizer) fill() bool {
	if t.eof || t.err != nil {
		return false
	}

	t.linesBefore += bytes.Count(t.buf[:t.pos], []byte("\n"))
	unread := copy(t.buf, t.buf[t.pos:])
	t.buf = t.buf[:unread]
	t.pos = 0
	if unread >= MaxToken {
		t.Fail(ErrTooLong)
		return false
	}

	// A long tag is scanned anew after each fill. Doubling the buffer, and filling all of it, keeps that linear.
	t.buf = slices.Grow(t.buf, unread)
	n, err := io.ReadFull(t.r, t.buf[unread:min(cap(t.buf), MaxToken)])
	t.buf = t.buf[:unread+n]
	t.eof = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !t.eof {
		t.Fail(err)
	}
	return n > 0
}

// accept reads past a prefix of two or more bytes if the input goes on with it, and reports whether it does.
func (t *tokenizer) accept(prefix string) bool {
	if len(t.buf)-t.pos < len(prefix) {
		t.fill()
	}
	rest := t.buf[t.pos:]
	// Every prefix starts with "<", so the second byte is the quick way to rule one out.
	if len(rest) < len(prefix) || rest[1] != prefix[1] || string(rest[:len(prefix)]) != prefix {
		return false
	}
	t.pos += len(prefix)
	return true
}

// readCharacters reads up to the next "<", and reports whether there is one.
// What it reads goes to text, if that is not nil.
func (t *tokenizer) readCharacters(text *Text) bool {
	for {
		chunk := t.buf[t.pos:]
		end := bytes.IndexByte(chunk, '<')
		found := end >= 0
		if found {
			chunk = chunk[:end]
		} else if text != nil {
			chunk = withoutSplitReference(chunk)
		}

		if text != nil {
			text.Add(resolveReferences(string(chunk)))
		} else if len(t.open) == 0 && !isBlank(chunk) {
			t.Fail(ErrTrailing)
		}
		t.pos += len(chunk)

		if found {
			return true
		}
		if !t.fill() {
			return false
		}
	}
}

// isBlank reports whether text may stand outside the root element.
func isBlank(text []byte) bool { return len(bytes.Trim(text, " \t\r\n\x00")) == 0 }

// readThrough reads past the next terminator, and adds what came before it to text, if that is not nil.
func (t *tokenizer) readThrough(terminator string, text *Text) {
	for {
		chunk := t.buf[t.pos:]
		n := bytes.Index(chunk, []byte(terminator))
		found := n >= 0
		if !found {
			// The last bytes stay unread, since the terminator may start among them.
			n = max(len(chunk)-len(terminator), 0)
		}

		if text != nil {
			text.Add(string(chunk[:n]))
		}
		t.pos += n

		if found {
			t.pos += len(terminator)
			return
		}
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
	}
}

// skipDeclaration skips a DOCTYPE, with any declarations inside it.
func (t *tokenizer) skipDeclaration() {
	for depth := 1; depth > 0 && t.err == nil; {
		if t.pos == len(t.buf) && !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
		if t.accept("<!--") {
			t.readThrough("-->", nil)
			continue
		}
		c := t.buf[t.pos]
		t.pos++
		switch c {
		case '"', '\'':
			t.readThrough(string(c), nil)
		case '<':
			depth++
		case '>':
			depth--
		}
	}
}

// readEndTag reads what follows a "</", and closes the open element.
func (t *tokenizer) readEndTag() {
	end := bytes.IndexByte(t.buf[t.pos:], '>')
	for end < 0 {
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
		end = bytes.IndexByte(t.buf[t.pos:], '>')
	}

	name := localName(bytes.TrimSpace(t.buf[t.pos : t.pos+end]))
	if len(t.open) == 0 || string(name) != t.open[len(t.open)-1] {
		t.malformed("</%.40s> does not close the open element", name)
		return
	}
	t.pos += end + len(">")
	t.open = t.open[:len(t.open)-1]
}

// readStartTag reads a start tag with its attributes, and opens its element.
func (t *tokenizer) readStartTag() {
	name, size := t.parseTag(t.buf[t.pos:])
	for size == 0 {
		if !t.fill() {
			t.Fail(ErrTruncated)
			return
		}
		name, size = t.parseTag(t.buf[t.pos:])
	}

	t.pos += size
	t.open = append(t.open, t.intern(localName(name)))
	if len(t.open) > MaxDepth {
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
			return name, len(b) - len(rest) + len(">")
		case rest[0] == '/' && rest[1] == '>':
			t.selfClosing = true
			return name, len(b) - len(rest) + len("/>")
		}
		rest = t.parseAttribute(rest)
	}
}

// parseAttribute reads one attribute and returns what follows: nothing if b ends first, or on an error.
func (t *tokenizer) parseAttribute(b []byte) []byte {
	name, rest := cutName(b)
	rest, hasEquals := bytes.CutPrefix(skipSpace(rest), []byte("="))
	rest = skipSpace(rest)
	if len(rest) == 0 {
		return nil
	}

	quote := rest[0]
	isQuoted := quote == '"' || quote == '\''
	if len(name) == 0 || !hasEquals || !isQuoted {
		t.malformed(`an attribute is not written as name="value"`)
		return nil
	}

	rest = rest[1:]
	end := bytes.IndexByte(rest, quote)
	if end < 0 {
		return nil
	}
	t.attrs = append(t.attrs, attribute{name: name, value: rest[:end]})
	return rest[end+1:]
}

// attr returns the value of an attribute of the last start tag as it is written, and whether there is one.
func (t *tokenizer) attr(name string) ([]byte, bool) {
	for _, a := range t.attrs {
		if string(a.name) == name {
			return a.value, true
		}
	}
	return nil, false
}

// maxInterned is how many values intern remembers. Repeats come close together, so forgetting costs little.
const maxInterned = 1 << 12

// intern unescapes a value, and returns the same string for its repeats, so that they take no memory.
func (t *tokenizer) intern(raw []byte) string {
	if value, ok := t.interned[string(raw)]; ok {
		return value
	}

	if len(t.interned) == maxInterned {
		clear(t.interned)
	}
	key := string(raw)
	value := unescape(key)
	t.interned[key] = value
	return value
}

// endsName is true for the bytes that cannot be part of the name of an element or attribute.
var endsName = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true,
	'/': true, '>': true, '<': true, '=': true, '"': true, '\'': true,
}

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

// localName returns a name without its namespace prefix.
func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }
