package manifest

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// These functions change the syntax tree, and lay out what they add like what is around it.

// A slot is a value in the tree.
type slot struct {
	value *hujson.Value
	// gap is the space before each member of an object that has none yet to go by.
	gap hujson.Extra
}

func (s slot) array() *hujson.Array   { a, _ := s.value.Value.(*hujson.Array); return a }
func (s slot) object() *hujson.Object { o, _ := s.value.Value.(*hujson.Object); return o }

const defaultIndent = "  "

// entries returns the list of entries, and adds an empty one if there is none.
func (d *document) entries() (slot, error) {
	root := slot{value: &d.root, gap: hujson.Extra(d.lineEnd + defaultIndent)}
	if len(root.object().Members) == 0 {
		root.object().AfterExtra = hujson.Extra(d.lineEnd)
	}
	member := d.member(root, "entries", &hujson.Array{})
	entries := slot{value: &member.Value, gap: d.lastLine(member.Name.BeforeExtra)}
	if entries.array() == nil {
		return slot{}, errors.New(`"entries" must be a list; put it in square brackets`)
	}
	return entries, nil
}

// member returns an object's member, and appends it with the given value if it is missing.
func (d *document) member(s slot, key string, value hujson.ValueTrimmed) *hujson.ObjectMember {
	o := s.object()
	if i := slices.IndexFunc(o.Members, func(m hujson.ObjectMember) bool { return literal(&m.Name) == key }); i >= 0 {
		return &o.Members[i]
	}
	m := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: s.gap, Value: quote(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
	if n := len(o.Members); n > 0 {
		if m.Name.BeforeExtra = d.lastLine(o.Members[n-1].Name.BeforeExtra); m.Name.BeforeExtra == nil {
			m.Name.BeforeExtra = hujson.Extra(" ")
		}
	}
	o.Members = append(o.Members, m)
	return &o.Members[len(o.Members)-1]
}

func (d *document) set(s slot, key, text string) {
	d.member(s, key, nil).Value.Value = quote(text)
}

// appendObject adds an empty object to a list: on one line if the last is, and else with a line for each member.
func (d *document) appendObject(list slot) slot {
	array, object := list.array(), &hujson.Object{}
	outer := list.gap
	if outer == nil {
		outer = hujson.Extra(d.lineEnd + defaultIndent)
	}
	indent := outer[len(d.lineEnd):]
	element := hujson.Value{BeforeExtra: slices.Concat(outer, indent), Value: object}
	gap := slices.Concat(outer, indent, indent)
	if n := len(array.Elements); n == 0 {
		if !bytes.Contains(array.AfterExtra, []byte("\n")) {
			array.AfterExtra = slices.Concat(array.AfterExtra, outer)
		}
	} else {
		last := slot{value: &array.Elements[n-1]}
		element.AfterExtra = last.value.AfterExtra[:0] // nil unless a comma ends the list
		if line := d.lastLine(last.value.BeforeExtra); line != nil {
			element.BeforeExtra = line
		}
		if o := last.object(); o != nil && len(o.Members) > 0 {
			gap = d.lastLine(o.Members[0].Name.BeforeExtra)
		}
		// A comment at the end of the last entry's line stays with that entry.
		if comment, rest := cutAtLineEnd(array.AfterExtra); rest != nil && bytes.HasPrefix(element.BeforeExtra, []byte(d.lineEnd)) {
			element.BeforeExtra, array.AfterExtra = slices.Concat(comment, element.BeforeExtra), rest
		}
	}
	if gap != nil {
		object.AfterExtra = d.lastLine(element.BeforeExtra)
	}
	array.Elements = append(array.Elements, element)
	return slot{value: &array.Elements[len(array.Elements)-1], gap: gap}
}

// removeElement removes an entry with the comments above it and at the end of its line.
func removeElement(array *hujson.Array, i int) {
	gone, last := array.Elements[i], len(array.Elements)-1
	after := &array.AfterExtra
	if i < last {
		after = &array.Elements[i+1].BeforeExtra
	}
	if kept, line := cutAtLineEnd(gone.BeforeExtra); line != nil {
		if _, next := cutAtLineEnd(*after); next != nil {
			*after = slices.Concat(kept, next)
		}
	}
	if i == last && i > 0 { // the list ends in a comma only if it did
		before := &array.Elements[i-1]
		*after = slices.Concat(before.AfterExtra, *after)
		before.AfterExtra = gone.AfterExtra[:0]
	}
	array.Elements = slices.Delete(array.Elements, i, i+1)
	if len(array.Elements) == 0 && len(bytes.TrimSpace(array.AfterExtra)) == 0 {
		array.AfterExtra = nil
	}
}

// cutAtLineEnd splits space before its first line end. The rest is nil if it has none, or a comment may span it.
func cutAtLineEnd(space hujson.Extra) (line, rest hujson.Extra) {
	end := bytes.IndexAny(space, "\r\n")
	if end < 0 || bytes.Contains(space[:end], []byte("/*")) {
		return space, nil
	}
	return space[:end], space[end:]
}

// lastLine returns a line end and the indentation that space ends in, or nil if it holds no line end.
func (d *document) lastLine(space hujson.Extra) hujson.Extra {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return nil
	}
	line := space[i+1:]
	return slices.Concat([]byte(d.lineEnd), line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// quote leaves characters such as > and & readable, which hujson.String would escape.
func quote(s string) hujson.Literal {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 is replaced
	return quoted
}
