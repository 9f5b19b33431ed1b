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

const generatedNotice = "This page is generated from the program, by `go test ./internal/cli -update`.\n"

// checkGeneratedPage fails unless a page of docs has exactly this text. With -update, it writes the page first.
func checkGeneratedPage(t *testing.T, page, text string) {
	t.Helper()
	path := filepath.Join("../../docs", page)
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(stored) != text {
		t.Errorf("docs/%s is out of date; run go test ./internal/cli -update", page)
	}
}

func TestCommandReference(t *testing.T) {
	root := new(app).rootCommand()

	var page strings.Builder
	fmt.Fprintf(&page, "# Commands\n\n%s\n", generatedNotice)
	fmt.Fprintf(&page, "Every command takes:\n\n```text\n%s```\n", root.PersistentFlags().FlagUsages())
	describeSubcommands(&page, root)

	checkGeneratedPage(t, "reference/commands.md", page.String())
}

// describeSubcommands writes a section for each command under parent, at any depth.
func describeSubcommands(page *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		level := len(strings.Fields(cmd.CommandPath()))
		fmt.Fprintf(page, "\n%s `%s %s`\n\n%s.\n", strings.Repeat("#", level), parent.CommandPath(), cmd.Use, cmd.Short)

		details := []string{cmd.Long, cmd.Example, strings.TrimRight(cmd.LocalFlags().FlagUsages(), "\n")}
		details = slices.DeleteFunc(details, func(text string) bool { return text == "" })
		if len(details) > 0 {
			fmt.Fprintf(page, "\n```text\n%s\n```\n", strings.Join(details, "\n\n"))
		}

		describeSubcommands(page, cmd)
	}
}

func TestAPIReference(t *testing.T) {
	mux := http.NewServeMux()
	rest.Mount(mux, services.New(nil, time.Now), slog.Default(), nil)
	response := httptest.NewRecorder()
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

	var page strings.Builder
	fmt.Fprintf(&page, "# The API\n\n%s\n", generatedNotice)
	fmt.Fprintf(&page, "Paths start with `%s`. A server's `%[1]s/openapi.json` has every field, ", api.Prefix)
	page.WriteString("and [its page](server.md#the-api) has tokens, paging and limits.\n")
	page.WriteString("\n| Operation | Does | Query |\n|---|---|---|\n")

	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[path])) {
			operation := document.Paths[path][method]
			var query []string
			for _, parameter := range operation.Parameters {
				if parameter.In == "query" {
					query = append(query, "`"+parameter.Name+"`")
				}
			}
			fmt.Fprintf(&page, "| `%s %s` | %s | %s |\n",
				strings.ToUpper(method), strings.TrimPrefix(path, api.Prefix), operation.Summary, strings.Join(query, ", "))
		}
	}

	checkGeneratedPage(t, "reference/api.md", page.String())
}
