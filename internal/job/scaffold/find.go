package scaffold

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Project is one runner's tests in one folder.
type Project struct {
	// ID names its jobs, and its suite where there are several.
	ID      string `json:"id"`
	Runner  string `json:"runner"`
	Dir     string `json:"dir"`
	Command string `json:"command"`

	// Tool installs its dependencies, with the Install commands, from the folder of its lock file.
	Tool    string   `json:"-"`
	Install []string `json:"-"`
	LockDir string   `json:"-"`
	// Pinned marks one that says which version of its tool it takes.
	Pinned bool `json:"-"`
	// Outputs are where it leaves reports and traces, within its folder.
	Outputs []string `json:"-"`
}

type finder struct {
	fsys  fs.FS
	files map[string]bool
}

// Find returns the projects among a repository's files.
func Find(fsys fs.FS, files []string) (projects []Project) {
	f, dirs := finder{fsys, map[string]bool{}}, []string{}
	// A folder's name goes into YAML and shell as it is. Others hold no tests of the repository's own.
	plain := regexp.MustCompile(`^[\pL\d_./@ +-]+$`)
	foreign := regexp.MustCompile(`(^|/)(testdata|fixtures|__fixtures__|examples?|vendor|third_party|node_modules|\.[^/]+)(/|$)`)
	for _, file := range files {
		if dir := path.Dir(file); plain.MatchString(dir) && !foreign.MatchString(dir) {
			f.files[file], dirs = true, append(dirs, dir)
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(strings.TrimPrefix(a, "."), strings.TrimPrefix(b, ".")) })
	for _, dir := range slices.Compact(dirs) {
		for _, p := range slices.Concat(f.golang(dir), f.node(dir), f.python(dir), f.ruby(dir), f.maven(dir)) {
			// These runners take in the folders below them.
			covered := slices.ContainsFunc(projects, func(outer Project) bool {
				return outer.Runner == p.Runner && slices.Contains([]string{"maven", "pytest"}, p.Runner) && within(dir, outer.Dir)
			})
			if p.Dir = dir; !covered {
				projects = append(projects, p)
			}
		}
	}
	name(projects)
	return projects
}

func within(dir, outer string) bool { return outer == "." || strings.HasPrefix(dir+"/", outer+"/") }

// name gives each project an ID of its own.
func name(projects []Project) {
	taken, other := map[string]bool{}, regexp.MustCompile(`[^a-z0-9]+`)
	for i, p := range projects {
		id := strings.Trim(other.ReplaceAllString(strings.ToLower(p.Dir+"-"+p.Runner), "-"), "-")
		for projects[i].ID = id; taken[projects[i].ID]; {
			projects[i].ID += "-" + strconv.Itoa(i)
		}
		taken[projects[i].ID] = true
	}
}

func (f finder) has(dir, name string) bool { return f.files[path.Join(dir, name)] }

// text returns what some files of a folder say.
func (f finder) text(dir string, names ...string) (text string) {
	for _, name := range names {
		if f.has(dir, name) {
			data, _ := fs.ReadFile(f.fsys, path.Join(dir, name))
			text += strings.TrimPrefix(string(data), "\ufeff")
		}
	}
	return text
}

// lock returns the first of some files in the nearest folder, from dir up, that has one.
func (f finder) lock(dir string, names ...string) (lockDir, name string) {
	for up := dir; ; up = path.Dir(up) {
		if i := slices.IndexFunc(names, func(name string) bool { return f.has(up, name) }); i >= 0 {
			return up, names[i]
		} else if up == "." {
			return dir, ""
		}
	}
}

func (f finder) golang(dir string) []Project {
	if !f.has(dir, "go.mod") {
		return nil
	}
	for file := range f.files {
		if module, _ := f.lock(path.Dir(file), "go.mod"); strings.HasSuffix(file, "_test.go") && module == dir && within(path.Dir(file), dir) {
			return []Project{{Runner: "go", Command: "go test ./...", Tool: "go", LockDir: dir}}
		}
	}
	return nil
}

func (f finder) node(dir string) (projects []Project) {
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	if json.Unmarshal([]byte(f.text(dir, "package.json")), &manifest) != nil {
		return nil
	}
	lockDir, lock := f.lock(dir, "pnpm-lock.yaml", "yarn.lock", "package-lock.json")
	tool := map[string]struct{ name, install, exec, test string }{
		"pnpm-lock.yaml":    {"pnpm", "pnpm install --frozen-lockfile", "pnpm exec ", "pnpm test"},
		"yarn.lock":         {"yarn", "corepack enable && yarn install --frozen-lockfile", "yarn ", "yarn test"},
		"package-lock.json": {"npm", "npm ci", "npx ", "npm test --"},
		"":                  {"npm", "npm install", "npx ", "npm test --"},
	}[lock]
	for _, r := range []struct{ name, module, command string }{
		{"playwright", "@playwright/test", "playwright test"}, {"jest", "jest", "jest"}, {"vitest", "vitest", "vitest run"},
	} {
		// A script may hold options that the tests need, but a chain may do more than test.
		script := manifest.Scripts["test"]
		scripted := slices.Contains(strings.Fields(script), r.name)
		if manifest.Dependencies[r.module]+manifest.DevDependencies[r.module] == "" && !scripted {
			continue
		}
		p := Project{Runner: r.name, Command: tool.exec + r.command, Tool: tool.name, Install: []string{tool.install}, LockDir: lockDir}
		p.Pinned = strings.Contains(f.text(lockDir, "package.json"), `"packageManager"`)
		if scripted && !strings.ContainsAny(script, "&|;") {
			p.Command = tool.test
		}
		if r.name == "playwright" {
			p.Install, p.Outputs = append(p.Install, tool.exec+"playwright install --with-deps"), []string{"test-results", "playwright-report"}
		}
		projects = append(projects, p)
	}
	return projects
}

func (f finder) python(dir string) []Project {
	requirements := slices.DeleteFunc([]string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"}, func(name string) bool { return !f.has(dir, name) })
	if !f.has(dir, "pytest.ini") && !strings.Contains(f.text(dir, append(requirements, "pyproject.toml", "setup.cfg", "tox.ini")...), "pytest") {
		return nil
	}
	p := Project{Runner: "pytest", Command: "python -m pytest", Tool: "pip", LockDir: dir}
	switch lockDir, lock := f.lock(dir, "uv.lock", "poetry.lock"); lock {
	case "uv.lock":
		p.Command, p.Tool, p.LockDir, p.Install = "uv run --locked pytest", "uv", lockDir, []string{"uv sync --locked"}
	case "poetry.lock":
		p.Command, p.LockDir, p.Install = "poetry run pytest", lockDir, []string{"python -m pip install poetry && poetry install"}
	default:
		install := strings.Join(append([]string{"python -m pip install pytest"}, requirements...), " -r ")
		if f.has(dir, "setup.py") || strings.Contains(f.text(dir, "pyproject.toml"), "[project]") {
			install += " -e ."
		}
		p.Install = []string{install}
	}
	return []Project{p}
}

func (f finder) ruby(dir string) []Project {
	switch {
	case f.has(dir, "Gemfile") && (f.has(dir, ".rspec") || strings.Contains(f.text(dir, "Gemfile", "Gemfile.lock"), "rspec")):
		return []Project{{Runner: "rspec", Command: "bundle exec rspec", Tool: "bundler", LockDir: dir, Install: []string{"bundle install"}}}
	case f.has(dir, ".rspec"):
		return []Project{{Runner: "rspec", Command: "rspec", Tool: "bundler", LockDir: dir, Install: []string{"gem install rspec"}}}
	}
	return nil
}

func (f finder) maven(dir string) []Project {
	p := Project{Runner: "maven", Command: "mvn --batch-mode verify", Tool: "maven", LockDir: dir, Outputs: []string{"**/target/*-reports"}}
	if !f.has(dir, "pom.xml") {
		return nil
	} else if f.has(dir, "mvnw") {
		p.Command = "./mvnw --batch-mode verify"
	}
	return []Project{p}
}
