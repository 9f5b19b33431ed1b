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

// array returns the value as an array, or nil if it is none.
func (s slot) array() *hujson.Array {
	array, _ := s.value.Value.(*hujson.Array)
	return array
}

// object returns the value as an object, or nil if it is none.
func (s slot) object() *hujson.Object {
	object, _ := s.value.Value.(*hujson.Object)
	return object
}

const defaultIndent = "  "

// entries returns the list of entries, and adds an empty one if there is none.
func (d *document) entries() (slot, error) {
	root := slot{value: &d.root, gap: hujson.Extra(d.lineEnd + defaultIndent)}
	if len(root.object().Members) == 0 {
		root.object().AfterExtra = hujson.Extra(d.lineEnd)
	}
	member := d.member(root, "entries", &hujson.Array{})
	entries := slot{value: &member.Value, gap: d.newLineLike(member.Name.BeforeExtra)}
	if entries.array() == nil {
		return slot{}, errors.New(`"entries" must be a list; put it in square brackets`)
	}
	return entries, nil
}

// member returns an object's member, and appends it with the given value if it is missing.
func (d *document) member(s slot, key string, value hujson.ValueTrimmed) *hujson.ObjectMember {
	o := s.object()
	for i := range o.Members {
		if stringValue(&o.Members[i].Name) == key {
			return &o.Members[i]
		}
	}

	// The new member gets a line of its own only if the last one has one.
	gap := s.gap
	if n := len(o.Members); n > 0 {
		gap = d.newLineLike(o.Members[n-1].Name.BeforeExtra)
		if gap == nil {
			gap = hujson.Extra(" ")
		}
	}
	o.Members = append(o.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: gap, Value: quote(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
	return &o.Members[len(o.Members)-1]
}

// set gives an object's member a string for its value, and adds the member if it is missing.
func (d *document) set(s slot, key, text string) {
	d.member(s, key, nil).Value.Value = quote(text)
}

// appendObject adds an empty object to a list: on one line if the last is, and else with a line for each member.
func (d *document) appendObject(list slot) slot {
	listLine := list.gap // the line end and indentation before the list's key
	if listLine == nil {
		listLine = hujson.Extra(d.lineEnd + defaultIndent)
	}
	indent := listLine[len(d.lineEnd):]

	array := list.array()
	object := &hujson.Object{}
	element := hujson.Value{BeforeExtra: slices.Concat(listLine, indent), Value: object}
	memberGap := slices.Concat(listLine, indent, indent)

	if len(array.Elements) > 0 {
		d.placeAfterLast(&element, array)
		last := slot{value: &array.Elements[len(array.Elements)-1]}.object()
		if last != nil && len(last.Members) > 0 {
			memberGap = d.newLineLike(last.Members[0].Name.BeforeExtra)
		}
	} else if !bytes.Contains(array.AfterExtra, []byte("\n")) {
		array.AfterExtra = slices.Concat(array.AfterExtra, listLine) // The closing bracket gets a line of its own.
	}

	hasLinePerMember := memberGap != nil
	if hasLinePerMember {
		object.AfterExtra = d.newLineLike(element.BeforeExtra) // The closing brace goes under the opening one.
	}
	array.Elements = append(array.Elements, element)
	return slot{value: &array.Elements[len(array.Elements)-1], gap: memberGap}
}

// placeAfterLast gives a new element the indentation of a list's last one, and a comma after it if that has one.
func (d *document) placeAfterLast(element *hujson.Value, array *hujson.Array) {
	last := &array.Elements[len(array.Elements)-1]
	element.AfterExtra = trailingCommaOf(last)
	if line := d.newLineLike(last.BeforeExtra); line != nil {
		element.BeforeExtra = line
	}

	// A comment at the end of the last entry's line stays with that entry.
	comment, rest := cutAtLineEnd(array.AfterExtra)
	startsLine := bytes.HasPrefix(element.BeforeExtra, []byte(d.lineEnd))
	if rest != nil && startsLine {
		element.BeforeExtra = slices.Concat(comment, element.BeforeExtra)
		array.AfterExtra = rest
	}
}

// trailingCommaOf returns the AfterExtra with which another element ends a list as last does.
// hujson writes a comma after the last element if its AfterExtra is not nil, even if it is empty.
func trailingCommaOf(last *hujson.Value) hujson.Extra {
	return last.AfterExtra[:0]
}

// removeElement removes an entry with the comments above it and at the end of its line.
func removeElement(array *hujson.Array, i int) {
	removed := array.Elements[i]
	isLast := i == len(array.Elements)-1
	spaceAfter := &array.AfterExtra
	if !isLast {
		spaceAfter = &array.Elements[i+1].BeforeExtra
	}

	// The end of the line before the entry stays, and so do the lines after its own.
	endOfLineBefore, linesBefore := cutAtLineEnd(removed.BeforeExtra)
	_, linesAfter := cutAtLineEnd(*spaceAfter)
	if linesBefore != nil && linesAfter != nil {
		*spaceAfter = slices.Concat(endOfLineBefore, linesAfter)
	}

	// The list ends in a comma only if it did before.
	if isLast && i > 0 {
		previous := &array.Elements[i-1]
		*spaceAfter = slices.Concat(previous.AfterExtra, *spaceAfter)
		previous.AfterExtra = trailingCommaOf(&removed)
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

// newLineLike returns a line end and the indentation that space ends in, or nil if space holds no line end.
func (d *document) newLineLike(space hujson.Extra) hujson.Extra {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return nil
	}
	line := space[i+1:]
	indentWidth := len(line) - len(bytes.TrimLeft(line, " \t"))
	return slices.Concat([]byte(d.lineEnd), line[:indentWidth])
}

// quote returns a JSON string. It leaves characters such as > and & readable, which hujson.String would escape.
func quote(s string) hujson.Literal {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 is replaced
	return quoted
}
