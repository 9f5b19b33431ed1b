// Package scaffold works out the files that set a repository up for a reviewed quarantine. It writes none.
package scaffold

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"sickbay/action"
	"sickbay/internal/job/manifest"
)

// A Setup is what to set up.
type Setup struct {
	// CI is "github" or "gitlab".
	CI            string
	Projects      []Project
	Repository    string
	DefaultBranch string
	TwoLanes      bool
	Shards        int
	Label         string
	// Owner is the user's choice, and Fallback is for files that would otherwise have none.
	Owner, Fallback           string
	ReleaseURL, ReleaseSHA256 string
	// Server is the address of one, if there is one.
	Server  string
	Comment bool
	// Triage adds a job that triages a test on demand.
	Triage bool
}

// A File is one to write.
type File struct {
	Path, Text string
	// Keep marks one that people fill, so it is never replaced. Append marks text for the end of one.
	Keep, Append bool
}

//go:embed templates
var templates embed.FS

// Files returns those of the plan, for a repository that has some already.
func (p Setup) Files(repo fs.FS) (files []File, err error) {
	if p.CI == "github" {
		files = []File{
			{Path: ".github/workflows/sickbay.yml"},
			{Path: ".github/actions/sickbay/action.yml", Text: action.Definition},
			{Path: ".github/actions/sickbay/install.sh", Text: action.Script},
		}
	} else {
		files = []File{{Path: ".gitlab/sickbay.yml"}, {Path: ".gitlab/install-sickbay.sh", Text: action.Script}, {Path: ".gitlab-ci.yml", Text: gitlabInclude, Keep: true}}
	}
	if files[0].Text, err = p.fill(p.CI + ".yml"); err != nil {
		return nil, err
	}
	if p.Triage && p.CI == "github" {
		text, err := p.fill("github-triage.yml")
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: triageWorkflow, Text: text})
	}
	return append(files, File{Path: manifest.FileName, Text: p.manifest(), Keep: true}, p.ownership(repo)), nil
}

const (
	gitlabInclude  = "include:\n  - local: .gitlab/sickbay.yml\n"
	triageWorkflow = ".github/workflows/sickbay-triage.yml"
)

// Policy returns the manifest's, as JSON.
func (p Setup) Policy() string {
	policy := fmt.Sprintf(`{"label": %s, "labelFor": "changes"`, quote(p.Label))
	if suites := p.Suites(); suites != nil {
		policy += `, "suites": ` + strings.ReplaceAll(quote(suites), `","`, `", "`)
	}
	return policy + "}"
}

func (p Setup) manifest() string {
	return "{\n  \"policy\": " + p.Policy() + ",\n  \"entries\": []\n}\n"
}

// Suites returns the repository's, if it has several.
func (p Setup) Suites() (suites []string) {
	for i := 0; i < len(p.Projects) && len(p.Projects) > 1; i++ {
		suites = append(suites, p.Suite(p.Projects[i]))
	}
	return suites
}

// Suite returns a project's. It starts with the repository's name, since a server's suites are of many repositories.
func (p Setup) Suite(project Project) string {
	if len(p.Projects) == 1 {
		return p.Repository
	}
	return p.Repository + "-" + project.ID
}

// A TestStep is one that runs a project's tests, or lists them.
type TestStep struct {
	Project
	Name, Lane string
	// Shards is 0 for one that is not split.
	Shards int
}

// TestJobs returns those that run tests.
func (p Setup) TestJobs() (jobs []TestStep) {
	for _, project := range p.Projects {
		job := TestStep{Project: project, Name: "test-" + project.ID, Lane: "all"}
		if p.Shards > 1 {
			job.Shards = p.Shards
		}
		if !p.TwoLanes {
			jobs = append(jobs, job)
			continue
		}
		job.Lane = "required"
		jobs = append(jobs, job, TestStep{Project: project, Name: "quarantine-" + project.ID, Lane: "quarantine"})
	}
	return jobs
}

// Planned reports whether a job plans for each project's shards. With its file, they outlast an outage of the server.
func (p Setup) Planned() bool { return p.Shards > 1 && p.Server != "" }

// Advice returns what is left for a person to do.
func (p Setup) Advice() (string, error) { return p.fill(p.CI + ".txt") }

func (p Setup) fill(name string) (string, error) {
	// Both platforms have a use for the usual braces.
	t, err := template.New(name).Delims("<<", ">>").Funcs(template.FuncMap{
		"quote": quote, "join": path.Join,
		"upTo": func(n int) (numbers []int) {
			for i := range n {
				numbers = append(numbers, i+1)
			}
			return numbers
		},
	}).ParseFS(templates, "templates/"+p.CI+"*")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, p)
	return text.String(), err
}

// quote returns a string as JSON and YAML both read it.
func quote(value any) string {
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(value) // strings and numbers cannot fail
	return strings.TrimSpace(text.String())
}
