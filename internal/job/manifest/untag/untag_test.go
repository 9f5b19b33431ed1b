package untag_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sickbay/internal/job/manifest/untag"
)

var flake = untag.Order{Tags: []string{"@flake-77"}}

// check takes a text in which «this» is to go, and the lines on which a tag is to be left.
func check(t *testing.T, o untag.Order, file, marked string, left ...int) {
	t.Helper()
	for _, end := range []string{"\n", "\r\n"} {
		marked := strings.ReplaceAll(marked, "\n", end)
		want := regexp.MustCompile(`(?s)«.*?»`).ReplaceAllString(marked, "")
		got := untag.Apply(file, strings.NewReplacer("«", "", "»", "").Replace(marked), o)
		var lines []int
		for _, p := range got.Left {
			lines = append(lines, p.Before)
		}
		if got.Text != want || fmt.Sprint(lines) != fmt.Sprint(left) {
			t.Errorf("%s: got %q with %v left, want %q with %v", file, got.Text, lines, want, left)
		}
	}
}

func TestSureForms(t *testing.T) {
	for file, texts := range map[string][]string{
		"a.spec.ts": {
			"\ufefftest('pays« @flake-77»', async () => {}) // caf\xe9",
			"it.concurrent(`«@flake-77 »pays`, () => {})\ndescribe(\"a« @flake-77» b @flake-770\", () => {})",
			"test('pays', «{ tag: '@flake-77' }, »async () => {})",
			"test('pays', «{\n  tag: ['@flake-77'],\n}, »async () => {})",
			"test(\n  'pays',\n  «{ tags: ['flake-77'] },\n  »async () => {},\n)",
			"test('pays', { tag: [«'@flake-77', »'@slow'] }, f)\ntest('b', { tag: ['@flake-770'«, \"@flake-77\"»] }, f)",
			"test('pays', { «tag: '@flake-77', »timeout: 5 }, f)\ntest('b', { timeout: 5«, tag: '@flake-77'» }, f)",
			"test.describe('pays', {\n  tag: [\n    '@a',\n«    '@flake-77',\n»  ],\n}, f)",
			"test('pays', { tag: '@flake-770' }, f); test('a @flake-77-b @no-flake-77', f)",
		},
		"test_a.py": {
			"«@pytest.mark.flake_77\n»@pytest.mark.flake_770\ndef test_a(): pass",
			"class TestA:\n    @other\n«    @pytest.mark.flake_77(reason=\"a (b)\")\n»    async def test_a(self): pass",
		},
		"a_spec.rb": {
			"it 'pays'«, :flake_77», :slow do\nend\nit('b', :flake_770«, flake: 77») { }",
			"RSpec.describe Shop::Cart«, flake_77: true» do\n  context \"a« @flake-77»\"«, :'flake-77'» do",
		},
		"ATest.java": {
			"«@Tag(\"flake-77\")\n»class A {\n  @Test« @Tag(\"flake-77\")»\n  void a() {}\n  «@Tag(\"flake-77\") »@Test void b() {}\n  @Tag(\"flake-770\")\n  void c() {}",
		},
		"a_test.go": {"\tt.Run(\"pays« @flake-77»\", func(t *testing.T) {})"},
	} {
		for _, text := range texts {
			check(t, flake, file, text)
		}
	}
}

func TestOtherFormsAreListed(t *testing.T) {
	for file, texts := range map[string][]string{
		"a.test.js": {
			"\n// test('pays @flake-77', f)", "\nconst tag = '@flake-77'", "\ntest('@flake-77', f)", "\ntest('a @flake-77' + b, f)",
			"\ntest('a', { tag: '@flake-77' + b }, f)", "\ntest('a', { tag: [b, '@flake-77'] }, f)", "\ntest(`${a} @flake-77`, f)",
			"const source = `\ntest('pays @flake-77', f)\n`", "test('pays', f)\ntest('pays @flake-77', f)",
			"\ntest('pays @flake-77', () => expect(a).toMatchSnapshot())",
		},
		"test_a.py": {
			"\npytestmark = pytest.mark.flake_77", "'''\n@pytest.mark.flake_77\ndef a(): pass'''", "\n@pytest.mark.flake_77(\n  1)\ndef a(): pass",
			"\n@pytest.mark.flake_77  # why\ndef a(): pass", "\n@pytest.mark.flake_77.with_args(1)\ndef a(): pass",
		},
		"a_spec.rb":  {"a = <<~RUBY\n  it 'a', :flake_77 do\nRUBY", "\nit 'a', tags: %w[slow flake-77] do", "\nit 'a', flake_77: ci? do", "\nit 'a', flake_77: false do"},
		"ATest.java": {"@Tags(\n  @Tag(\"flake-77\")\n)", "@Tags({\n  @Tag(\"flake-77\"),\n  @Tag(\"b\")})", "\n/* @Tag(\"flake-77\") a */"},
		"A.cs":       {"\n[Category(\"flake-77\")]"},
	} {
		for _, text := range texts {
			check(t, flake, file, text, 2)
		}
	}
	check(t, untag.Order{Tags: flake.Tags, KeepTitles: true}, "a.js", "test('a @flake-77', «{ tag: '@flake-77' }, »f)", 1)
}

func TestUTF16IsOnlyRead(t *testing.T) {
	text := "\xff\xfe" + strings.Join(strings.Split("\ntest('a @flake-77', f)", ""), "\x00") + "\x00"
	if got := untag.Apply("a.js", text, flake); got.Text != text || fmt.Sprint(got.Left) != "[{@flake-77 2 2}]" {
		t.Errorf("got %+v", got)
	}
}

func TestMarker(t *testing.T) {
	o := untag.Order{Tags: flake.Tags, Released: flake.Tags, Marker: "@quarantine", Marked: 1}
	check(t, o, "a.js", "test('a', «{ tag: ['@quarantine', '@flake-77'] }, »f)\ntest('leaves quarantine« @quarantine»', f)\nconst b = '@quarantine'", 3)
	o.Shared = true
	check(t, o, "a.py", "«@pytest.mark.quarantine\n@pytest.mark.flake_77\n»def a(): pass\n@pytest.mark.quarantine\n@pytest.mark.flake_78\ndef b(): pass")
	check(t, o, "A.java", "@Test @Tag(\"quarantine\") void b() {}\n«@Tag(\"quarantine\")\n@Tag(\"flake-77\")\n»void a() {}")
	check(t, o, "a.rb", "describe 'a', :quarantine do\n  it 'b'«, :flake_77» do\n  it 'c', :flake_78 do", 1)
}

func FuzzApply(f *testing.F) {
	f.Add("test('a @flake-77', { tag: ['@flake-77', '@quarantine'] }, f)\n@Tag(\"flake-77\") @pytest.mark.flake_77\nit 'a', :flake_77 do")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.js", "a.py", "a.rb", "a.java", "a.go"} {
			got := untag.Apply(file, text, untag.Order{Tags: flake.Tags, Released: flake.Tags, Marker: "@quarantine", Shared: true})
			if (got.Text == text) != (got.Removed == nil) {
				t.Errorf("%s: %q became %q, for %v", file, text, got.Text, got.Removed)
			}
		}
	})
}
