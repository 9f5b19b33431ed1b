// Package scaffold works out the files that set a repository up for a reviewed quarantine. It writes none.
package scaffold

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"text/template"

	"sickbay/action"
	"sickbay/internal/manifest"
	"sickbay/internal/source"
)

// A Plan is what to set up.
type Plan struct {
	// CI is "github" or "gitlab".
	CI            string
	Projects      []Project
	Repository    string
	DefaultBranch string
	TwoLanes      bool
	Shards        int
	Label, Owner  string
	// Server is the address of one, if there is one.
	Server  string
	Comment bool
}

// NoOwner stands in for an owner that is not known. The advice then says to replace it.
const NoOwner = "@OWNER/TEAM"

// A File is one to write.
type File struct {
	Path, Text string
	// Keep marks one that people fill, so it is never replaced. Append marks text for the end of one.
	Keep, Append bool
}

//go:embed templates
var templates embed.FS

// Files returns those of the plan, for a repository that has some already.
func (p Plan) Files(repo fs.FS) (files []File, err error) {
	exists := func(name string) bool { _, err := fs.Stat(repo, name); return err == nil }
	var guarded []string
	if p.CI == "github" {
		files = []File{
			{Path: ".github/workflows/sickbay.yml"},
			{Path: ".github/actions/sickbay/action.yml", Text: action.Definition},
			{Path: ".github/actions/sickbay/install.sh", Text: action.Script},
		}
		guarded = []string{".github/workflows/", ".github/actions/"}
	} else {
		files = []File{{Path: ".gitlab/sickbay.yml"}, {Path: ".gitlab/install-sickbay.sh", Text: action.Script}, {Path: ".gitlab-ci.yml", Text: gitlabInclude, Keep: true}}
		guarded = []string{".gitlab-ci.yml", ".gitlab/"}
	}
	if files[0].Text, err = p.fill(p.CI + ".yml"); err != nil {
		return nil, err
	}
	owners := "." + p.CI + "/CODEOWNERS"
	if i := slices.IndexFunc(source.OwnersFiles, exists); i >= 0 {
		owners = source.OwnersFiles[i]
	}
	old, _ := fs.ReadFile(repo, owners)
	return append(files,
		File{Path: manifest.FileName, Text: p.manifest(), Keep: true},
		File{Path: owners, Text: p.ownership(string(old), append([]string{manifest.FileName, owners}, guarded...)), Append: true},
	), nil
}

const gitlabInclude = "include:\n  - local: .gitlab/sickbay.yml\n"

// Policy returns the manifest's, as JSON.
func (p Plan) Policy() string {
	policy := fmt.Sprintf(`{"label": %s, "labelFor": "changes"`, quote(p.Label))
	if len(p.Projects) > 1 {
		var suites []string
		for _, project := range p.Projects {
			suites = append(suites, quote(p.Suite(project)))
		}
		policy += `, "suites": [` + strings.Join(suites, ", ") + "]"
	}
	return policy + "}"
}

func (p Plan) manifest() string {
	return "{\n  \"policy\": " + p.Policy() + ",\n  \"entries\": []\n}\n"
}

// Suite returns a project's. It starts with the repository's name, since a server's suites are of many repositories.
func (p Plan) Suite(project Project) string {
	if len(p.Projects) == 1 {
		return p.Repository
	}
	return p.Repository + "-" + project.ID
}

// ownership returns the lines that a CODEOWNERS file lacks, with its own line ends.
func (p Plan) ownership(old string, paths []string) (text string) {
	for _, guarded := range paths {
		has := slices.ContainsFunc(strings.Split(old, "\n"), func(line string) bool {
			words := strings.Fields(line)
			return len(words) > 1 && strings.TrimPrefix(words[0], "/") == guarded
		})
		if !has {
			text += "/" + guarded + " " + p.Owner + "\n"
		}
	}
	if text == "" {
		return ""
	}
	if text = "# A pull request supplies the manifest and the pipeline that judge it, so both need an owner's review.\n" + text; old != "" {
		text = "\n" + text
	}
	if strings.Contains(old, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// A Job is one that runs a project's tests, or lists them.
type Job struct {
	Project
	Name, Lane string
	// Shards is 0 for one that is not split.
	Shards int
}

// TestJobs returns those that run tests.
func (p Plan) TestJobs() (jobs []Job) {
	for _, project := range p.Projects {
		job := Job{Project: project, Name: "test-" + project.ID, Lane: "all"}
		if project.Shards && p.Shards > 1 {
			job.Shards = p.Shards
		}
		if !p.TwoLanes {
			jobs = append(jobs, job)
			continue
		}
		job.Lane = "required"
		jobs = append(jobs, job, Job{Project: project, Name: "quarantine-" + project.ID, Lane: "quarantine"})
	}
	return jobs
}

// Advice returns what is left for a person to do.
func (p Plan) Advice() (string, error) {
	advice, err := p.fill(p.CI + ".txt")
	if p.Owner == NoOwner {
		advice = "First replace " + NoOwner + " in CODEOWNERS with a real team. Until then, no one has to review a quarantine.\n" + advice
	}
	return advice, err
}

func (p Plan) fill(name string) (string, error) {
	// Both platforms have a use for the usual braces.
	t, err := template.New(name).Delims("<<", ">>").Funcs(template.FuncMap{
		"quote": quote, "join": path.Join,
		"upTo": func(n int) (numbers []int) {
			for i := range n {
				numbers = append(numbers, i+1)
			}
			return numbers
		},
	}).ParseFS(templates, "templates/"+name)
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
