package choose_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/job/runner/choose"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/wholecommand"
)

func TestChoose(t *testing.T) {
	dir := t.TempDir()
	scripts := `{"scripts": {
		"test": "npm run unit -- --ci", "unit": "cross-env TZ=UTC jest", "loop": "npm run loop",
		"all": "vitest run && cd e2e && npm test", "legacy": "phpunit a && phpunit b"}}`
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "package.json"), []byte("\uFEFF"+scripts), 0o600),
		os.Mkdir(filepath.Join(dir, "e2e"), 0o700),
		os.WriteFile(filepath.Join(dir, "e2e", "package.json"), []byte(`{"scripts": {"test": "playwright test"}}`), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	// Words are split at "|" where there is one, and else at spaces. "NAME:" first is --runner.
	for command, want := range map[string]string{
		"npx playwright test":                        "playwright",
		"npx -y -p jest@30 jest --ci":                "jest",
		"pnpm exec vitest run":                       "vitest",
		"pnpm -C e2e test":                           "playwright",
		"npm test --prefix e2e":                      "playwright",
		"yarn jest":                                  "jest",
		"npm t":                                      "jest",
		"npm run all":                                "playwright vitest",
		"node --no-warnings jest/bin/jest.js":        "jest",
		"python3.12 -X dev -mpytest":                 "pytest",
		"uv run --with pytest python -m pytest":      "pytest",
		"coverage run -m pytest":                     "pytest",
		"bundle exec rspec":                          "rspec",
		"bash|-ec|cd api; pytest -k 'a or b'":        "pytest",
		"env CGO_ENABLED=0 timeout 9 go test":        "gotest.Runner after 4",
		"go tool gotestsum":                          "gotest.Gotestsum after 0",
		"./mvnw verify":                              "maven.Runner after 0",
		"pytest: make test":                          "1 hooks and 0 shims",
		"go: ./with-database.sh go test ./...":       "gotest.Runner after 1",
		"go: make test":                              "0 hooks and 1 shims",
		"nose: nosetests":                            "error",
		"reports: pytest":                            "reports",
		"npx playwright install":                     "reports",
		"uv run --with pytest ./check.py":            "reports",
		"npm run loop":                               "reports",
		"sh|-c|go test ./...":                        "reports",
		"sh|-c|phpunit a; phpunit b":                 "reports",
		"sh|-c|mkdir -p out && cd a && phpunit":      "reports",
		"sh|-c|phpunit -g 'this && that'":            "reports",
		"env CI=1 make test":                         "reports in a chain",
		"npm run legacy":                             "reports in a chain",
		"bash|-ec|phpunit a; phpunit b":              "reports in a chain",
		"sh|-c|set -e\nphpunit a\nphpunit b":         "reports in a chain",
		"sh|-c|phpunit a || exit 1; phpunit b":       "reports in a chain",
		"sh|-c|phpunit a && cd b && phpunit --bail;": "reports in a chain",
	} {
		words := strings.Fields(command)
		if strings.Contains(command, "|-") {
			words = strings.SplitN(command, "|", 3)
		}
		var names []string
		if name, named := strings.CutSuffix(words[0], ":"); named {
			names, words = []string{name}, words[1:]
		}
		if got := describe(choose.Choose(dir, words, names, []string{"out"})); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestAnyCommandWithoutReportsIsArmed(t *testing.T) {
	chosen, err := choose.Choose(t.TempDir(), []string{"make", "test"}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	armed, isArmed := chosen.Runner.(*hook.Runner)
	if !isArmed || len(armed.Hooks)+len(armed.Shims) != len(choose.Names())-1 {
		t.Errorf("not every runner is armed: %+v", chosen.Runner)
	}
}

func describe(choice choose.Chosen, err error) string {
	switch r := choice.Runner.(type) {
	case nil:
		return map[bool]string{true: "error"}[err != nil]
	case *hook.Runner:
		if r.Named {
			return fmt.Sprintf("%d hooks and %d shims", len(r.Hooks), len(r.Shims))
		}
		return strings.Join(r.Seen, " ")
	case *wholecommand.Runner:
		return map[bool]string{false: "reports", true: "reports in a chain"}[r.Chain != nil]
	default:
		return fmt.Sprintf("%T after %d", r, choice.Launcher)
	}
}
