package launch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/runner/launch"
)

func TestWhatAPackageManagerRuns(t *testing.T) {
	dir := t.TempDir()
	scripts := `{"scripts": {"test": "jest",
		"preunit": "tsc && eslint", "unit": "jest",
		"e2e": "playwright test", "poste2e": "nyc-check"}}`
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(scripts), 0o600); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"npm test":                   "jest",
		"npm test -- -w 2":           "jest",
		"yarn test -w 2":             "jest",
		"pnpm -r exec jest":          "jest",
		"npm run unit":               "tsc eslint jest",
		"npm run e2e":                "playwright nyc-check, in a chain",
		"npm test --workspaces":      "npm",
		"npm test --workspace=cart":  "npm",
		"pnpm -r test":               "pnpm",
		"pnpm --filter cart test":    "pnpm",
		"yarn workspace cart test":   "yarn",
		"yarn workspaces run test":   "yarn",
		"bun run --filter cart test": "bun",
	} {
		invocation := launch.Inspect(dir, strings.Fields(command))
		var programs []string
		for _, words := range invocation.Commands {
			programs = append(programs, words[0])
		}
		got := strings.Join(programs, " ")
		if invocation.Chain != nil {
			got += ", in a chain"
		}
		if got != want {
			t.Errorf("%s runs %q, want %q", command, got, want)
		}
	}
}
