package bun

import (
	"strings"
	"testing"
)

func TestAccepts(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]bool{
		"bun test":                     true,
		"/opt/bun.exe --smol test src": true,
		"bun run test":                 false,
		"bun test.js":                  false,
		"bun --cwd test test":          false,
		"bun --filter=* test":          false,
		"bun add test":                 false,
		"npm test":                     false,
	} {
		if got := (Runner{}).Accepts(strings.Fields(typed)); got != want {
			t.Errorf("Accepts(%q) is %v", typed, got)
		}
	}
}

func TestWithFilesKeepsTheValuesOfFlags(t *testing.T) {
	t.Parallel()
	typed, _ := parseCommand(strings.Fields("bun test cart --timeout 50 --bail search -t adds --shard=1/2 -- stock"))
	got := strings.Join(typed.withFiles([]string{"./a.test.ts"}).words(), " ")
	if want := "bun test --timeout 50 --bail -t adds ./a.test.ts"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConfig(t *testing.T) {
	t.Parallel()
	const text config = "# junit = 'old.xml'\n[test]\ncoverage = true\ncoverageDir = 'out'\nreporter = { junit = \"own.xml\" }\n"
	if got := text.get("junit"); got != "own.xml" {
		t.Errorf("the report is %q", got)
	}
	got := text.without("coverage").replace("junit", `"$1.xml"`)
	const want = "# junit = 'old.xml'\n[test]\nunused_coverage = true\ncoverageDir = 'out'\nreporter = { junit = \"$1.xml\" }\n"
	if got != want {
		t.Errorf("the copy is %q", got)
	}
}
