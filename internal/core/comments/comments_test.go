package comments_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/comments"

	"pgregory.net/rapid"
)

// In each text, «old|new» marks an edit. A tilde stands for a backtick.
var (
	editsOfComments = map[string][]string{
		"a.go": {
			"package a\n«|// Doc.\n\n»func f() {«| // why»\n\tg(«|/* n */ »1)\n}\n",
			"package a //nolint:«a|b»\n// Output: «1|2»\n",
		},
		"a.py": {
			"x = 1«|  # noqa»\n«|\n# Shop\n»",
			"«|'''Module.'''\n»import a\n",
			"def f(a: int = {1: 2}):\n«|    \"\"\"Doc.\"\"\"\n»    pass\n",
			"s = f'{n:#x} {{' # «a|b»\n", "s = r'\\'' # «a|b»\n",
		},
		"a.js": {
			"«|/** Doc. */\n»f(a / b, /[/]/); // «a|b»\n",
			"s = ~a${~b~}~; // «a|b»\n",
			"x = <p a='1'>it's {a < b}</p>; // «a|b»\n",
			"x = a << b; // «a|b»\n",
		},
		"a.ts":   {"const a = <T>b; // «a|b»\n"},
		"A.java": {"«|/** Doc. */\n»char c = '\"'; // «a|b»\n"},
		"a.kt":   {"fun ~it's fine~() {} /* /* */ «a|b» */\n"},
		"a.rb": {
			"x = a / b # «a|b»\n", "«|=begin\nDoc\n=end\n»x = $' # «a|b»\n", "f(<<-A, 1) # «a|b»\n it's\n A\ny = 1 # «a|b»\n",
			"class << self # «a|b»\n", "x.empty?# «a|b»\n",
		},
		"a.rs": {
			"fn f<'a>(c: &'a u8) { '\"' } // «a|b»\n",
			"/// «Adds|Sums».\n/// ~~~\n/// f()\n/// ~~~\n/// «a|b»\nfn f() {}\n",
		},
	}
	editsOfCode = map[string][]string{
		"a.go": {
			"«|//go:build linux\n»package a\n",
			"package a\n//go:embed «a|b»\nvar s string\n",
			"package a\nvar s = ~\n// «a|b»~\n",
			"package a\n// int n = «1|2»;\nimport \"C\"\n",
		},
		"a_test.go": {"package a\nfunc Example() {\n// Output:\n// «1|2»\n}\n"},
		"a.py": {
			"x = 1 # type: «int|str»\n", "#!/bin/«a|b»\n", "# -*- coding: «utf-8|latin-1» -*-\n", "if a:\n    b\n«    |»c\n",
			"def f():\n    '''\n    >>> f()\n    «1|2»\n    '''\n", "s = '# «a|b»'\n", "s = f\"{d[\"#«a|b»\"]}\"\n",
			"d = {1:\n    '''«a|b»'''\n}\n", "'''«a|b»'''\nprint(__doc__)\n", "'«a|b»'.upper()\n", "s = '''\n«|\n»'''\n",
		},
		"a.js": {
			"/** @jest-environment «node|jsdom» */\n",
			"x = /[//]«a|b»/;\n",
			"x = <a>http://«a|b»</a>;\n",
			"s = ~${a} // «a|b»~;\n",
			"if (a) /\\//.test(«a|b»);\n", "#!/bin/«a|b»\n", "return« |\n»a;\n",
		},
		"a.ts":   {"/// <reference types=\"«a|b»\" />\n"},
		"A.java": {"s = \"\"\"\n// «a|b»\n\"\"\";\n", "// \\u000a n = «1|2»;\n"},
		"a.kt":   {"val s = \"${f(\"//«a|b»\")}\"\n"},
		"a.rb": {
			"# frozen_string_literal: «true|false»\n",
			"s = \"#{f(\"#«a|b»\")}\"\n",
			"s = <<-A\n# «a|b»\nA\n",
			"s.split /#«a|b»/\n",
			"w = %w[[] #«a|b»]\n", "c = ?#; «a|b»\n", "x\n__END__\n# «a|b»\n",
		},
		"a.rs":   {"/// ~~~\n/// f(«1|2»)\n/// ~~~\nfn f() {}\n", "let s = r#\"\" // «a|b»\"#;\n", "///     f(«1|2»)\n"},
		"a.yaml": {"# «a|b»\n"},
	}
)

// versions returns a text before and after its edits.
func versions(marked string) (before, after string) {
	for part := range strings.SplitSeq(strings.ReplaceAll(marked, "~", "`"), "»") {
		same, edit, _ := strings.Cut(part, "«")
		old, replacement, _ := strings.Cut(edit, "|")
		before += same + old
		after += same + replacement
	}
	return before, after
}

func TestOnlyCommentsAreStripped(t *testing.T) {
	for wantSame, edits := range map[bool]map[string][]string{true: editsOfComments, false: editsOfCode} {
		for name, texts := range edits {
			for _, text := range texts {
				before, after := versions(text)
				if a, b := comments.Strip(name, before), comments.Strip(name, after); (a == b) != wantSame {
					t.Errorf("%s: %q gave %q and %q", name, text, a, b)
				}
			}
		}
	}
}

func TestTextWithNoMarkerLosesOnlyWhiteSpace(t *testing.T) {
	pieces := strings.Fields("\" ' ` \\ { } ${ < > <<A A ( ) / % ? $ r f def : =")
	pieces = append(pieces, " ", "\n")
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), "") }

	rapid.Check(t, func(t *rapid.T) {
		// The first line keeps a string from being a docstring.
		text := "__doc__\n" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		text = strings.ReplaceAll(strings.ReplaceAll(text, "//", "/ /"), "//", "/ /")
		for _, name := range []string{"a.py", "a.js", "a.ts", "A.java", "a.kt", "a.rb", "a.rs"} {
			if got := comments.Strip(name, text); withoutSpace(got) != withoutSpace(text) {
				t.Fatalf("%s: %q gave %q", name, text, got)
			}
		}
	})
}
