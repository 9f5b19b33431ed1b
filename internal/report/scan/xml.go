package scan

import (
	"io"
	"iter"
	"time"
)

// An XML walks a document from the top, one element at a time. Whatever the
// body of a loop leaves unread is skipped without being kept. After the first
// error every loop ends, and Close returns it.
//
// Names are given without their namespace prefix. Entities that a DTD declares
// are never expanded.
type XML struct {
	// OnComment, if set, is given each comment's text.
	OnComment func(string)

	tokenizer
}

// NewXML starts before the root element of a document in UTF-8.
func NewXML(r io.Reader) *XML {
	return &XML{tokenizer: newTokenizer(r)}
}

// Root enters the root element and returns its name.
func (x *XML) Root() string {
	if !x.nextTag(nil) {
		x.Fail(ErrTruncated)
		return ""
	}
	return x.Name()
}

// Name returns the name of the current element.
func (x *XML) Name() string {
	if len(x.open) == 0 {
		return ""
	}
	return x.open[len(x.open)-1]
}

// Attr returns an attribute of the element just entered, or "". Attributes
// must be read before the element's children or text.
func (x *XML) Attr(name string) string {
	raw, _ := x.attr(name)
	return unescape(string(raw))
}

// SharedAttr is Attr for values that many elements repeat. It keeps one copy of each.
func (x *XML) SharedAttr(name string) string {
	if raw, _ := x.attr(name); len(raw) > 0 {
		return x.intern(raw)
	}
	return ""
}

// SecondsAttr reads an attribute as Seconds does. It keeps no copy of the text, which seldom repeats.
func (x *XML) SecondsAttr(name string) time.Duration {
	raw, _ := x.attr(name)
	if len(raw) == 0 {
		return 0
	}
	return Seconds(resolveReferences(string(raw)))
}

// HasAttr reports whether the element just entered has an attribute, even an empty one.
func (x *XML) HasAttr(name string) bool {
	_, ok := x.attr(name)
	return ok
}

// HasAttrsInOrder reports whether the element just entered has all of some attributes, each after the one before.
func (x *XML) HasAttrsInOrder(names ...string) bool {
	for _, a := range x.attrs {
		if len(names) > 0 && string(a.name) == names[0] {
			names = names[1:]
		}
	}
	return len(names) == 0
}

// Children enters each child of the current element and yields its name.
func (x *XML) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		depth := len(x.open)
		for x.enterChild(depth) {
			if !yield(x.Name()) {
				return
			}
		}
	}
}

// Text reads to the end of the current element and returns its text, that of
// its descendants included, within the limit of MaxText.
func (x *XML) Text() string {
	var text Text
	x.leave(len(x.open), &text)
	return text.String()
}

// LimitCount ends the walk if n things, such as results, are too many for a reader to hold.
func (x *XML) LimitCount(n int) {
	if n > MaxTests {
		x.Fail(ErrTooMany)
	}
}

// Close returns the first error, and checks that the document ends properly.
func (x *XML) Close() error {
	x.leave(rootDepth, nil)
	hasSecondRoot := x.nextTag(nil)
	if hasSecondRoot {
		x.Fail(ErrTrailing)
	}
	return x.err
}

// rootDepth is the depth of the root element.
const rootDepth = 1

// enterChild enters the next child of the element that is open at depth, and reports whether there is one.
func (x *XML) enterChild(depth int) bool {
	x.leave(depth+1, nil) // This skips what is left of the previous child.
	return len(x.open) == depth && x.nextTag(nil)
}

// leave reads until the element that is open at depth has ended. Character data goes to text, if that is not nil.
func (x *XML) leave(depth int, text *Text) {
	for x.err == nil && len(x.open) >= max(depth, rootDepth) {
		x.nextTag(text)
	}
}

// nextTag reads up to and including the next tag, and reports whether it starts an element.
func (x *XML) nextTag(text *Text) bool {
	for x.err == nil {
		switch x.next(text) {
		case startTag:
			return x.err == nil
		case endTag, endOfInput:
			return false
		case comment:
			if x.OnComment != nil {
				x.OnComment(x.comment.String())
			}
		case ignored:
			continue
		}
	}
	return false
}
