package source

import "testing"

func TestWhichTestsCheckNothing(t *testing.T) {
	for _, c := range []struct {
		file, test string
		isIdle     bool
	}{
		{"a.py", "@mark(\"n\", [1])\ndef test_a(\n  n: int,\n) -> None:\n  \"\"\"Adds: up.\"\"\"\n  # assert n\n  pass", true},
		{"a.py", "def test_a():\n  return\n  assert total()", true},
		{"a.py", "def test_a(): assert True", true},
		{"a.py", "def test_a():\n  assert 'a#' in text", false},
		{"a.py", "def test_a():\n  if slow:\n    return\n  assert total()", false},
		{"a.py", "def test_a():\n  import shop", false},
		{"a.js", "test('adds (up) {', async ({ page }) => {\n  // expect(a).toBe(1);\n});", true},
		{"a.js", "it('adds', function () { expect(true).toBe(true); });", true},
		{"a.js", "test('adds', () => {\n  return check();\n});", false},
		{"a.js", "test('adds', check);", false},
		{"a.js", "test('adds', () => expect(() => {}).not.toThrow());", false},
		{"a.go", "func TestA(t *testing.T) {\n\tt.Parallel()\n}", true},
		{"a.go", "func TestA(t *testing.T) { check(t) }", false},
		{"a.rb", "it 'adds' do\nend", true},
		{"a.rb", "it('adds') { expect { add }.not_to raise_error }", false},
		{"A.java", "@Test\nvoid adds() throws Exception {\n}", true},
	} {
		if got := checksNothing(c.file, c.test); got != c.isIdle {
			t.Errorf("got %t for:\n%s", got, c.test)
		}
	}
}
