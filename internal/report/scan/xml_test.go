package scan_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"sickbay/internal/report/scan"
)

// bufferSize is how much input the scanners take at first.
const bufferSize = 64 << 10

// outline walks a document. It shows each element's attribute v, the text of
// each element t, and the children of all others but skip.
func outline(r io.Reader) (string, error) {
	x := scan.NewXML(r)
	var b strings.Builder
	x.OnComment = func(text string) { fmt.Fprintf(&b, "#%q", text) }
	var element func(name string)
	element = func(name string) {
		b.WriteString("(" + name)
		if x.HasAttr("v") {
			fmt.Fprintf(&b, " v=%q", x.Attr("v"))
		}
		if name == "t" {
			fmt.Fprintf(&b, " %q", x.Text())
		} else if name != "skip" {
			for child := range x.Children() {
				element(child)
			}
		}
		b.WriteString(")")
	}
	element(x.Root())
	err := x.Close()
	return b.String(), err
}

var documents = map[string]struct{ in, want string }{
	"nesting":            {`<a><b><c/></b><d></d ></a>`, `(a(b(c))(d))`},
	"skipped children":   {`<a><skip><b><c/></b></skip><skip/><d/></a>`, `(a(skip)(skip)(d))`},
	"prefixes":           {`<n:a xmlns:n="u" n:v="1"><n:b/></n:a>`, `(a(b))`},
	"attributes":         {"<a vv='1'\n\tv = 'say \"x\" />' ><b v=\"\"/><c/></a>", `(a v="say \"x\" />"(b v="")(c))`},
	"references":         {`<t v="&lt;&#65;">&amp;lt; &gt;&quot;&apos;&#x20AC;&#x0010FFFF;</t>`, `(t v="<A" "&lt; >\"'€\U0010ffff")`},
	"illegal references": {`<t>a&#0;&#x1;&#xD800;&#x110000;</t>`, "(t \"a\\x00\\x01\uFFFD\uFFFD\")"},
	"stray ampersands":   {`<t v="a&b">& &nbsp; &#; &65; &amp</t>`, `(t v="a&b" "& &nbsp; &#; &65; &amp")`},
	"illegal bytes":      {"<t v='\xff'>a\x00\xffb</t>", "(t v=\"\uFFFD\" \"a\\x00\uFFFDb\")"},
	"CDATA":              {`<t> <![CDATA[<a>&lt;]] ]]]><![CDATA[]]>> </t>`, `(t "<a>&lt;]] ]>")`},
	"descendants' text":  {`<a><t>1<b>2</b><c/>3</t><t/><d/></a>`, `(a(t "123")(t "")(d))`},
	"comments":           {`<!-- 1 --><a><!--<b>--><t>x<!---->y</t></a><!--2-->`, `#"1"(a#"<b>"(t#"" "xy"))#"2"`},
	"instructions":       {`<?xml version="1.0"?><a><?p <b> ?></a>`, `(a)`},
	"padding":            {"\r\n<a/>\r\n\x00\x00", `(a)`},
	"entities":           {`<!DOCTYPE t [<!ENTITY e "x"><!ENTITY f SYSTEM "f.txt">]><t>&e;&f;</t>`, `(t "&e;&f;")`},
	"quotes in a DTD":    {`<!DOCTYPE a [<!ENTITY e "'>"><!ENTITY f '<<<'>]><a/>`, `(a)`},
	"comments in a DTD":  {`<!DOCTYPE a [<!-- it's > 1 -->]><a/>`, `(a)`},
}

func TestXML(t *testing.T) {
	for name, tc := range documents {
		if got, err := outline(strings.NewReader(tc.in)); got != tc.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
	}
}

// Blank space in front moves the end of the first buffer over every byte of a document.
func TestXMLAcrossBuffers(t *testing.T) {
	for name, tc := range documents {
		for n := range len(tc.in) + 1 {
			got, err := outline(io.MultiReader(repeated(" ", bufferSize-n), strings.NewReader(tc.in)))
			if got != tc.want || err != nil {
				t.Errorf("%s, split after %q: got %s, %v; want %s", name, tc.in[:n], got, err, tc.want)
			}
		}
	}
}

func TestXMLCutAnywhere(t *testing.T) {
	const whole = `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a v="1"><!-- c --><t>&amp;<![CDATA[x]]></t><b/></a>`
	for n := range len(whole) {
		if _, err := outline(strings.NewReader(whole[:n])); !errors.Is(err, scan.ErrTruncated) {
			t.Errorf("%s: got %v, want ErrTruncated", whole[:n], err)
		}
	}
}

func TestXMLMalformed(t *testing.T) {
	trailing := scan.ErrTrailing.Error()
	for in, want := range map[string]string{
		"<a><b></a>":           "on line 1: </a> does not close the open element",
		"<a/>\n</a>":           "on line 2: </a> does not close the open element",
		"<a><skip></b></a>":    "</b> does not close the open element",
		"<t>1 < 2</t>":         `"<" starts no tag`,
		"<a v=1/>":             "an attribute is not written",
		"<a v/>":               "an attribute is not written",
		`<a ="1"/>`:            "an attribute is not written",
		"<a/><a/>":             trailing,
		"<a/>Done.":            trailing,
		"<a/><![CDATA[text]]>": trailing,

		"<a>" + strings.Repeat("\n", 3*bufferSize) + "</b>": fmt.Sprintf("on line %d:", 3*bufferSize+1),
		"<a/>" + strings.Repeat(" ", bufferSize-5) + "&":    trailing,
	} {
		if _, err := outline(strings.NewReader(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", in, err, want)
		}
	}
}

func TestXMLLimits(t *testing.T) {
	nested := func(depth int) io.Reader {
		return io.MultiReader(repeated("<skip>", depth), repeated("</skip>", depth))
	}
	for name, tc := range map[string]struct {
		in   io.Reader
		want error
	}{
		"the deepest":      {nested(scan.MaxDepth), nil},
		"deeper":           {nested(scan.MaxDepth + 1), scan.ErrTooDeep},
		"the longest tag":  {padded(`<a w="`, scan.MaxToken, `"/>`), nil},
		"a longer tag":     {padded(`<a w="`, scan.MaxToken+1, `"/>`), scan.ErrTooLong},
		"a longer end tag": {padded(`<a></`, 1<<40, `>`), scan.ErrTooLong},
		"long text":        {padded(`<a>`, 2*scan.MaxToken, `</a>`), nil},
		"long CDATA":       {padded(`<a><![CDATA[`, 2*scan.MaxToken, `]]></a>`), nil},
		"a failing reader": {io.MultiReader(strings.NewReader("<a>"), iotest.ErrReader(errDisk)), errDisk},
	} {
		if _, err := outline(tc.in); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestXMLClipsText(t *testing.T) {
	middle := strings.Repeat("x", 4*scan.MaxText)
	x := scan.NewXML(strings.NewReader("<t>start" + middle + "<![CDATA[" + middle + "]]>end</t>"))
	x.Root()
	if got := x.Text(); got != scan.Clip("start"+middle+"end") {
		t.Errorf("got %d bytes, %.20q", len(got), got)
	}
}

func TestXMLSharedAttr(t *testing.T) {
	const values = 10_000 // more than are remembered at once
	var doc strings.Builder
	for i := range 2 * values {
		fmt.Fprintf(&doc, `<b v="&lt;%d"/>`, i/2)
	}
	x := scan.NewXML(strings.NewReader("<a>" + doc.String() + "</a>"))
	x.Root()
	i := 0
	for range x.Children() {
		if got, want := x.SharedAttr("v"), fmt.Sprint("<", i/2); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		i++
	}
	if err := x.Close(); err != nil || i != 2*values {
		t.Errorf("got %v after %d elements", err, i)
	}
}

func TestXMLGoesOnAfterABreak(t *testing.T) {
	x := scan.NewXML(strings.NewReader("<a><b><c><d/></c><e/></b><f/></a>"))
	x.Root()
	var got []string
	for child := range x.Children() {
		got = append(got, child)
		for grandchild := range x.Children() {
			got = append(got, grandchild)
			break
		}
	}
	if err := x.Close(); err != nil || !slices.Equal(got, []string{"b", "c", "f"}) || x.Name() != "" {
		t.Errorf("got %v, %v, and ended in %q", got, err, x.Name())
	}
}

func TestXMLKeepsTheFirstError(t *testing.T) {
	x := scan.NewXML(strings.NewReader("<a><b/><c/>"))
	x.Root()
	children := 0
	for range x.Children() {
		children++
		x.Fail(scan.ErrTooMany)
		x.Fail(errDisk)
	}
	if err := x.Close(); children != 1 || !errors.Is(err, scan.ErrTooMany) {
		t.Errorf("got %v after %d children, want ErrTooMany after 1", err, children)
	}
}
