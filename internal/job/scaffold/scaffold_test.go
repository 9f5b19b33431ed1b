package scaffold_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"sickbay/internal/job/manifest"
	"sickbay/internal/job/scaffold"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

// monorepo has a project for each runner and each tool, and some that are not its own.
func monorepo() []scaffold.Project {
	files := map[string]string{
		"go.mod": "", "cart/a_test.go": "", "tools/go.mod": "", "testdata/go.mod": "", "testdata/a_test.go": "",
		"web/pnpm-lock.yaml": "", "web/package.json": "{}",
		"web/my app/package.json": "\ufeff" + `{"scripts": {"test": "vitest run"}, "devDependencies": {"@playwright/test": "1", "vitest": "5"}}`,
		"old/yarn.lock":           "", "old/package.json": `{"scripts": {"test": "tsc && jest"}}`,
		"api/uv.lock": "", "api/pyproject.toml": "[tool.pytest]", "api/sub/pytest.ini": "",
		"ml/requirements-dev.txt": "pytest", "ml/setup.py": "",
		"site/Gemfile": "gem 'rspec'", "jvm/pom.xml": "", "jvm/mvnw": "", "jvm/core/pom.xml": "", "${{ odd }}/pom.xml": "",

		"cli/package.json": `{"scripts": {"test": "mocha -r setup"}}`, "lib/package.json": `{"scripts": {"test": "tsc && node --test"}}`,
		"edge/package.json": "{}", "edge/bun.lock": "", "edge/src/a.test.ts": "",
		"blog/manage.py": "import django", "blog/requirements.txt": "django",
		"tiny/pyproject.toml": "[tool.ruff]", "tiny/tests/test_a.py": "", "docs/requirements.txt": "sphinx",
		"gem/Gemfile": "", "gem/Rakefile": "", "gem/test/test_a.rb": "",
		"app/settings.gradle.kts": "", "app/gradlew": "", "app/core/build.gradle.kts": "",
		"crate/Cargo.toml": "", "rs/Cargo.toml": "", "rs/.config/nextest.toml": "", "rs/core/Cargo.toml": "",
	}

	repo := fstest.MapFS{}
	for name, text := range files {
		repo[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return scaffold.Find(repo, slices.Collect(maps.Keys(repo)))
}

func TestFind(t *testing.T) {
	var got []string
	for _, p := range monorepo() {
		got = append(got, fmt.Sprintf("%s | %s | %s | %s in %s", p.ID, p.Dir, p.Command, strings.Join(p.Install, "; "), p.LockDir))
	}
	want := []string{
		"go | . | go test ./... |  in .",
		"api-pytest | api | uv run --locked pytest | uv sync --locked in api",
		"app-gradle | app | ./gradlew test |  in app",
		"blog-django | blog | python manage.py test | python -m pip install django -r requirements.txt in blog",
		"cli-mocha | cli | npm test -- | npm install in cli",
		"crate-cargo | crate | cargo test --workspace |  in crate",
		"edge-bun | edge | bun test | bun install --frozen-lockfile in edge",
		"gem-minitest | gem | bundle exec rake test | bundle install in gem",
		"jvm-maven | jvm | ./mvnw --batch-mode verify |  in jvm",
		"lib-node-test | lib | node --test | npm install in lib",
		"ml-pytest | ml | python -m pytest | python -m pip install pytest -r requirements-dev.txt -e . in ml",
		"old-jest | old | yarn jest | corepack enable && yarn install --frozen-lockfile in old",
		"rs-nextest | rs | cargo nextest run --workspace | cargo install cargo-nextest --locked in rs",
		"site-rspec | site | bundle exec rspec | bundle install in site",
		"tiny-unittest | tiny | python -m unittest discover -s tests |  in tiny",
		"web-my-app-playwright | web/my app | pnpm exec playwright test | pnpm install --frozen-lockfile; pnpm exec playwright install --with-deps in web",
		"web-my-app-vitest | web/my app | pnpm test | pnpm install --frozen-lockfile in web",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// write sets a new repository up, and returns it.
func write(t *testing.T, plan scaffold.Setup) (dir string, files []scaffold.File) {
	t.Helper()
	plan.Projects, plan.Repository, plan.DefaultBranch, plan.Label, plan.Owner = monorepo(), "shop", "main", "ci:quarantine-approved", "@acme/platform"
	dir = t.TempDir()
	files, err := plan.Files(os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range append(files, scaffold.File{Path: ".git/HEAD"}) {
		path := filepath.Join(dir, f.Path)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(f.Text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
		if f.Path == manifest.FileName {
			if m := manifest.Parse("", []byte(f.Text)); m.Snapshot("", time.Time{}).Faults != nil || !m.Policy.ChangesOnly || len(m.Policy.Suites) != len(plan.Projects) {
				t.Errorf("the manifest is %s", f.Text)
			}
		}
	}
	return dir, files
}

func TestActionlint(t *testing.T) {
	actionlint, _ := filepath.Abs("../../../.tools/bin/actionlint")
	if _, err := os.Stat(actionlint); err != nil && os.Getenv("CI") == "" {
		t.Skip("actionlint is missing; see scripts/tools")
	}
	for _, plan := range []scaffold.Setup{{CI: "github", Triage: true, Hunt: true}, {CI: "github", Triage: true, Hunt: true, TwoLanes: true, Shards: 3, Comment: true, Server: "https://sickbay.example.com"}} {
		dir, files := write(t, plan)
		cmd := exec.CommandContext(t.Context(), actionlint)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		workflow, cleanUp, _ := strings.Cut(files[0].Text, "\n  clean-up:")
		if strings.Contains(cleanUp, "id-token") == (plan.Server == "") || strings.Contains(cleanUp, "actions/cache") != (plan.Server == "") {
			t.Errorf("the clean-up has its history from the wrong place: %s", cleanUp)
		}
		for text, want := range map[string]bool{"pull_request_target": false, "continue-on-error": false, "secrets.": false, "clean-up": false, ": write": plan.Comment} {
			if strings.Contains(workflow, text) != want {
				t.Errorf("%q in the workflow should be %v", text, want)
			}
		}
		if triage := files[3].Text; strings.Count(triage, "inputs.test") != strings.Count(triage, "TRIAGE_TEST: ${{ inputs.test }}\n") ||
			strings.Contains(triage, ": write") != (plan.Server != "") {
			t.Errorf("the triage has the name outside its environment, or the wrong permissions: %s", triage)
		}
		_, job, _ := strings.Cut(workflow, "test-web-my-app-vitest:")
		if before, _, _ := strings.Cut(job, "setup-node"); !strings.Contains(before, "pnpm/action-setup") {
			t.Error("setup-node calls pnpm, so it must come after it")
		}
	}
}

func TestGitLabNeedsEveryJob(t *testing.T) {
	_, files := write(t, scaffold.Setup{CI: "gitlab", Triage: true, Hunt: true, TwoLanes: true, Shards: 3, Server: "https://sickbay.example.com"})
	var jobs map[string]struct {
		Needs, Script []string
		AllowFailure  bool `yaml:"allow_failure"`
	}
	if err := yaml.Unmarshal([]byte(files[0].Text), &jobs); err != nil {
		t.Fatal(err)
	}
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(jobs)), func(name string) bool {
		return strings.HasSuffix(name, "sickbay") || name == "clean-up" || jobs[name].AllowFailure
	})
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(jobs["sickbay"].Needs))); diff != "" || len(want) != 4*len(monorepo()) {
		t.Errorf("%d jobs: %s", len(want), diff)
	}
	if hunt := jobs["hunt-go"].Script; !strings.HasSuffix(hunt[len(hunt)-1], `--shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" -- go test ./...`) {
		t.Errorf("the hunt is %q", hunt)
	}
}
