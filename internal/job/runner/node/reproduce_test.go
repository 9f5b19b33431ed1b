package node

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"

	"al.essio.dev/pkg/shellescape"
)

func TestReproduce(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "package.json"), []byte(`{"scripts": {"test": "jest --ci -c unit.js"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	tests := []*result.Result{
		{Test: result.Test{Scope: "web/cart.test.js", Path: []string{"cart", "adds 1+1"}}},
		{Test: result.Test{Scope: "web/[id].test.js", Path: []string{"loads"}}, Project: "dom"},
	}
	for _, c := range []struct {
		hook                hook.Hook
		command, seed, want string
		tests               int
	}{
		{Jest, "npm test", "", `npx jest -c unit.js cart.test.js -i -t '^cart adds 1\+1$'`, 1},
		{Jest, "./embeds-jest", "", `npx jest cart.test.js -i -t '^cart adds 1\+1$'`, 1},
		{Jest, "yarn jest src --shard=1/2", "7", `yarn jest cart.test.js '\[id\].test.js' -i -t '^(cart adds 1\+1|loads)$' --no-cache --selectProjects=dom --randomize --seed=7`, 2},
		{Vitest, "env A=1 pnpm exec vitest --coverage --config=a.ts", "7", `env A=1 pnpm exec vitest run cart.test.js --config=a.ts -t '^cart (> )?adds 1\+1$' --sequence.shuffle --sequence.seed=7`, 1},
		{Vitest, "vitest run --no-isolate", "", `vitest run cart.test.js '[id].test.js' --no-isolate -t '^(cart (> )?adds 1\+1|loads)$' --no-cache --project=dom --maxWorkers=1`, 2},
		{Playwright, "npx playwright test -c e2e.ts -j 4", "7", `npx playwright test -c e2e.ts cart.test.js '\[id\].test.js' -g ' (adds 1\+1|loads)( @|$)' --workers=1 --retries=0 --project=dom --shuffle=7`, 2},
	} {
		spec := runner.Spec{Command: strings.Fields(c.command), Repo: checkout.Repo{Root: root, Dir: filepath.Join(root, "web")}}
		got := shellescape.QuoteCommand(c.hook.Reproduce(runner.Trial{Spec: spec, Only: tests[:c.tests], Seed: c.seed}))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.command, got, c.want)
		}
	}
}

func TestReproduceKnowsWhatOnlyTheHookCanDo(t *testing.T) {
	t.Parallel()
	tests := []*result.Result{{Test: result.Test{Scope: "cart.test.js", Path: []string{"adds"}}}}
	seeded := triage.Seeds{triage.RandomSeed: 7}
	for _, c := range []struct {
		hook            hook.Hook
		command, vitest string
		trial           runner.Trial
		want            string
	}{
		{Jest, "jest", "", runner.Trial{Rounds: 2}, ""},
		{Mocha, "mocha", "", runner.Trial{Seeds: seeded}, ""},
		{BuiltIn, "node --test", "", runner.Trial{Rounds: 2}, ""},
		{Playwright, "playwright test", "", runner.Trial{Rounds: 2}, ""},
		{Vitest, "vitest", "", runner.Trial{Rounds: 2}, ""},
		{Vitest, "vitest", "4.1.0", runner.Trial{Rounds: 2}, ""},
		{Vitest, "vitest", "5.0.0", runner.Trial{Seeds: seeded}, ""},
		{Vitest, "vitest", "5.0.0", runner.Trial{Rounds: 2}, `vitest run cart.test.js -t '^adds$' --retry=0 --repeats=1`},
	} {
		root := t.TempDir()
		if c.vitest != "" {
			folder := filepath.Join(root, "node_modules", "vitest")
			check(t, os.MkdirAll(folder, 0o700))
			check(t, os.WriteFile(filepath.Join(folder, "package.json"), []byte(`{"version": "`+c.vitest+`"}`), 0o600))
		}
		c.trial.Spec = runner.Spec{Command: strings.Fields(c.command), Repo: checkout.Repo{Root: root, Dir: root}}
		c.trial.Only = tests
		if got := shellescape.QuoteCommand(c.hook.Reproduce(c.trial)); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.command, c.vitest, got, c.want)
		}
	}
}
