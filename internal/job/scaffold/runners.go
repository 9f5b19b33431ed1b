package scaffold

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// projectsIn returns a project for each runner that a folder is set up for.
func (f finder) projectsIn(dir string) []Project {
	return slices.Concat(f.goProjects(dir), f.nodeProjects(dir), f.pythonProjects(dir), f.rubyProjects(dir), f.mavenProjects(dir))
}

// goProjects finds a module that has tests of its own, and not only in the modules below it.
func (f finder) goProjects(dir string) []Project {
	if !f.has(dir, "go.mod") {
		return nil
	}
	for file := range f.files {
		if !strings.HasSuffix(file, "_test.go") {
			continue
		}
		if module, _ := f.nearest(path.Dir(file), "go.mod"); module == dir {
			return []Project{{Runner: "go", Command: "go test ./...", Tool: "go", LockDir: dir}}
		}
	}
	return nil
}

// A packageManager has the commands that install a package's dependencies, run one of their programs, and run its test script.
type packageManager struct{ name, install, exec, test string }

const yarnInstall = "corepack enable && yarn install --frozen-lockfile"

// packageManagers are by the name of the lock file, which is "" where there is none.
var packageManagers = map[string]packageManager{
	"pnpm-lock.yaml":    {name: "pnpm", install: "pnpm install --frozen-lockfile", exec: "pnpm exec", test: "pnpm test"},
	"yarn.lock":         {name: "yarn", install: yarnInstall, exec: "yarn", test: "yarn test"},
	"package-lock.json": {name: "npm", install: "npm ci", exec: "npx", test: "npm test --"},
	"":                  {name: "npm", install: "npm install", exec: "npx", test: "npm test --"},
}

var nodeRunners = []struct{ name, module, command string }{
	{name: "playwright", module: "@playwright/test", command: "playwright test"},
	{name: "jest", module: "jest", command: "jest"},
	{name: "vitest", module: "vitest", command: "vitest run"},
}

// nodeProjects finds each runner that a package depends on, or that its test script starts.
func (f finder) nodeProjects(dir string) []Project {
	var pkg struct{ Scripts, Dependencies, DevDependencies map[string]string }
	if err := json.Unmarshal([]byte(f.text(dir, "package.json")), &pkg); err != nil {
		return nil
	}
	lockDir, lockFile := f.nearest(dir, "pnpm-lock.yaml", "yarn.lock", "package-lock.json")
	manager := packageManagers[lockFile]
	script := pkg.Scripts["test"]

	var projects []Project
	for _, runner := range nodeRunners {
		isDependency := pkg.Dependencies[runner.module] != "" || pkg.DevDependencies[runner.module] != ""
		isInScript := slices.Contains(strings.Fields(script), runner.name)
		if !isDependency && !isInScript {
			continue
		}

		p := Project{
			Runner:  runner.name,
			Command: manager.exec + " " + runner.command,
			Tool:    manager.name,
			Install: []string{manager.install},
			LockDir: lockDir,
			Pinned:  strings.Contains(f.text(lockDir, "package.json"), `"packageManager"`),
		}
		// A script may hold options that the tests need, but a chain may do more than test.
		if isInScript && !strings.ContainsAny(script, "&|;") {
			p.Command = manager.test
		}
		if runner.name == "playwright" {
			p.Install = append(p.Install, manager.exec+" playwright install --with-deps")
			p.Outputs = []string{"test-results", "playwright-report"}
		}
		projects = append(projects, p)
	}
	return projects
}

var requirementsFiles = []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"}

// pythonProjects finds a folder whose settings or requirements name pytest.
func (f finder) pythonProjects(dir string) []Project {
	settings := f.text(dir, requirementsFiles...) + f.text(dir, "pyproject.toml", "setup.cfg", "tox.ini")
	if !f.has(dir, "pytest.ini") && !strings.Contains(settings, "pytest") {
		return nil
	}

	lockDir, lockFile := f.nearest(dir, "uv.lock", "poetry.lock")
	p := Project{Runner: "pytest", Tool: "pip", LockDir: lockDir}
	switch lockFile {
	case "uv.lock":
		p.Tool = "uv"
		p.Command = "uv run --locked pytest"
		p.Install = []string{"uv sync --locked"}
	case "poetry.lock":
		p.Command = "poetry run pytest"
		p.Install = []string{"python -m pip install poetry && poetry install"}
	default:
		p.Command = "python -m pytest"
		p.Install = []string{f.pipInstall(dir)}
	}
	return []Project{p}
}

// pipInstall returns the command that installs pytest, a folder's requirements, and the folder itself if it is a package.
func (f finder) pipInstall(dir string) string {
	words := []string{"python -m pip install pytest"}
	for _, name := range requirementsFiles {
		if f.has(dir, name) {
			words = append(words, "-r", name)
		}
	}
	if f.has(dir, "setup.py") || strings.Contains(f.text(dir, "pyproject.toml"), "[project]") {
		words = append(words, "-e .")
	}
	return strings.Join(words, " ")
}

// rubyProjects finds a folder that has RSpec's settings, or a Gemfile that brings RSpec in.
func (f finder) rubyProjects(dir string) []Project {
	hasGemfile := f.has(dir, "Gemfile")
	bundlesRSpec := hasGemfile && strings.Contains(f.text(dir, "Gemfile", "Gemfile.lock"), "rspec")
	if !f.has(dir, ".rspec") && !bundlesRSpec {
		return nil
	}

	p := Project{Runner: "rspec", Command: "rspec", Tool: "bundler", LockDir: dir, Install: []string{"gem install rspec"}}
	if hasGemfile {
		p.Command = "bundle exec rspec"
		p.Install = []string{"bundle install"}
	}
	return []Project{p}
}

// mavenProjects finds a folder that has a POM.
func (f finder) mavenProjects(dir string) []Project {
	if !f.has(dir, "pom.xml") {
		return nil
	}

	maven := "mvn"
	if f.has(dir, "mvnw") {
		maven = "./mvnw"
	}
	return []Project{{
		Runner:  "maven",
		Command: maven + " --batch-mode verify",
		Tool:    "maven",
		LockDir: dir,
		Outputs: []string{"**/target/*-reports"},
	}}
}
