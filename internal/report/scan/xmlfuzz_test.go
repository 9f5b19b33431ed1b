package scan_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"sickbay/internal/report/scan"
)

// FuzzXML holds the walk to what encoding/xml reads, wherever that accepts a document.
func FuzzXML(f *testing.F) {
	for _, tc := range documents {
		f.Add(tc.in, uint8(len(tc.in)/2))
	}
	overlong := regexp.MustCompile(`&#\w{10}`) // a reference padded with zeros, which stays as it is
	f.Fuzz(func(t *testing.T, doc string, split uint8) {
		doc = strings.ReplaceAll(doc, "\r", "\n") // only encoding/xml rewrites line ends
		open := func() *scan.XML {
			x := scan.NewXML(io.MultiReader(repeated(" ", bufferSize-int(split)), strings.NewReader(doc)))
			x.Root()
			return x
		}
		x := open()
		text, err := x.Text(), x.Close()
		want := reference(doc)
		if want == nil || overlong.MatchString(doc) {
			return
		}
		if err != nil || text != scan.Clip(string(want.text)) {
			t.Fatalf("got the text %q, %v; want %q", text, err, want.text)
		}
		agree(t, open(), want)
	})
}

type element struct {
	xml.StartElement
	children []*element
	text     []byte // of descendants too
}

func agree(t *testing.T, x *scan.XML, want *element) {
	t.Helper()
	if name := qualified(want.Name); x.Name() != name[strings.Index(name, ":")+1:] {
		t.Fatalf("got <%s>, want <%s>", x.Name(), name)
	}
	seen := map[xml.Name]bool{}
	for _, a := range want.Attr {
		if got := x.Attr(qualified(a.Name)); got != a.Value && !seen[a.Name] {
			t.Fatalf("got %s=%q, want %q", qualified(a.Name), got, a.Value)
		}
		seen[a.Name] = true
	}
	rest := want.children
	for child := range x.Children() {
		if len(rest) == 0 {
			t.Fatalf("got <%s>, want no more children", child)
		}
		agree(t, x, rest[0])
		rest = rest[1:]
	}
	if len(rest) > 0 {
		t.Fatalf("missed <%s>", rest[0].Name.Local)
	}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// reference returns the root of a document, or nil if it is not one. That takes
// a few checks of its own, since encoding/xml reads fragments too.
func reference(doc string) *element {
	dec := xml.NewDecoder(strings.NewReader(doc))
	top := &element{}
	for open := []*element{top}; len(open) <= scan.MaxDepth+1; {
		start := dec.InputOffset()
		token, err := dec.RawToken()
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) == 1 {
			return top.children[0]
		}
		inner := open[len(open)-1]
		switch token := token.(type) {
		case nil:
			return nil
		case xml.StartElement:
			e := &element{StartElement: token}
			inner.children, open = append(inner.children, e), append(open, e)
		case xml.EndElement:
			if token.Name != inner.Name {
				return nil
			}
			open = open[:len(open)-1]
			open[len(open)-1].text = append(open[len(open)-1].text, inner.text...)
		case xml.CharData:
			if inner == top && strings.Trim(doc[start:dec.InputOffset()], " \t\n") != "" {
				return nil
			}
			inner.text = append(inner.text, token...)
		case xml.Directive:
			if !bytes.HasPrefix(token, []byte("DOCTYPE")) {
				return nil
			}
		}
	}
	return nil
}
