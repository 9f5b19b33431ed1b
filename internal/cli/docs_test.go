package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/server/rest"
	"sickbay/internal/server/services"

	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite the reference pages")

const generated = "This page is generated from the program, by `go test ./internal/cli -update`.\n"

func holds(t *testing.T, page, text string) {
	t.Helper()
	path := filepath.Join("../../docs", page)
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); string(stored) != text {
		t.Errorf("docs/%s is out of date; run go test ./internal/cli -update", page)
	}
}

func TestCommandReference(t *testing.T) {
	root := new(app).rootCommand()
	var b strings.Builder
	fmt.Fprintf(&b, "# Commands\n\n%s\nEvery command takes:\n\n```text\n%s```\n", generated, root.PersistentFlags().FlagUsages())
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			fmt.Fprintf(&b, "\n%s `%s %s`\n\n%s.\n", strings.Repeat("#", 1+strings.Count(sub.CommandPath(), " ")), cmd.CommandPath(), sub.Use, sub.Short)
			if details := slices.DeleteFunc([]string{sub.Long, sub.Example, strings.TrimRight(sub.LocalFlags().FlagUsages(), "\n")}, func(s string) bool { return s == "" }); len(details) > 0 {
				fmt.Fprintf(&b, "\n```text\n%s\n```\n", strings.Join(details, "\n\n"))
			}
			describe(sub)
		}
	}
	describe(root)
	holds(t, "reference/commands.md", b.String())
}

func TestAPIReference(t *testing.T) {
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	rest.Mount(mux, services.New(nil, time.Now), slog.Default(), nil)
	mux.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, api.Prefix+"/openapi.json", nil))
	var document struct {
		Paths map[string]map[string]struct {
			Summary    string
			Parameters []struct{ Name, In string }
		}
	}
	if err := json.Unmarshal(response.Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# The API\n\n%s\nPaths start with `%s`. A server's `%[2]s/openapi.json` has every field, and [its page](server.md#the-api) has tokens, paging and limits.\n", generated, api.Prefix)
	b.WriteString("\n| Operation | Does | Query |\n|---|---|---|\n")
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[path])) {
			op, query := document.Paths[path][method], []string(nil)
			for _, p := range op.Parameters {
				if p.In == "query" {
					query = append(query, "`"+p.Name+"`")
				}
			}
			fmt.Fprintf(&b, "| `%s %s` | %s | %s |\n", strings.ToUpper(method), strings.TrimPrefix(path, api.Prefix), op.Summary, strings.Join(query, ", "))
		}
	}
	holds(t, "reference/api.md", b.String())
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestDocsNameRealCommands looks at each that starts a line or a span of code.
func TestDocsNameRealCommands(t *testing.T) {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	for path, text := range pages(t) {
		for _, m := range regexp.MustCompile("(?m)(?:```(?:sh)?\n|^\\$ |^  |`)sickbay ([a-z][^`#\n]*)|^sickbay ([a-z][^`#\n]* --[^`#\n]*)").FindAllStringSubmatch(text, -1) {
			own := regexp.MustCompile(` -- | "?\$\(`).Split(m[1]+m[2], 2)[0]
			words := strings.Fields(own)
			cmd, rest, err := root.Find(words)
			if err != nil || cmd.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z-]+$`).MatchString(rest[0]) && rest[0][0] != '-' {
				t.Errorf("%s: %q is no command: %v", path, own, err)
				continue
			}
			for _, name := range regexp.MustCompile(`[ \[]--([a-z][\w-]*)`).FindAllStringSubmatch(own, -1) {
				if cmd.Flag(name[1]) == nil && name[1] != "help" {
					t.Errorf("%s: %s has no flag --%s", path, cmd.CommandPath(), name[1])
				}
			}
		}
	}
}

func TestDocsLinkToWhatIsThere(t *testing.T) {
	texts := pages(t)
	for path, text := range texts {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			heading := regexp.MustCompile("(?im)^#+ \\W*" + strings.ReplaceAll(m[2], "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || m[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s links to %s#%s, which is not there", path, m[1], m[2])
			}
		}
	}
}
