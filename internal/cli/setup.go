package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/wording"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/scaffold"
)

type initialised struct {
	Projects []scaffold.Project `json:"projects"`
	Written  []string           `json:"written"`
	Kept     []string           `json:"kept"`
	Advice   string             `json:"advice"`
}

func (a *app) setUp(plan scaffold.Setup, force bool) error {
	files, filesErr := plan.Files(os.DirFS(a.repo.Root))
	advice, err := plan.Advice()
	if err := errors.Join(filesErr, err); err != nil {
		return err
	}
	if strings.Contains(files[len(files)-1].Text, scaffold.NoOwner) {
		advice = "First replace " + scaffold.NoOwner + " in CODEOWNERS with a real team. Until then, no one has to review a quarantine.\n" + advice
	}
	done, lines := initialised{Projects: plan.Projects, Advice: advice}, []string{}
	for _, p := range plan.Projects {
		lines = append(lines, fmt.Sprintf("found %s in %s, for the suite %s: %s", p.Runner, p.Dir, plan.Suite(p), p.Command))
	}
	for _, f := range files {
		switch wrote, note, err := a.place(f, plan, force); {
		case err != nil:
			return fmt.Errorf("writing %s: %w", f.Path, err)
		case wrote:
			done.Written, lines = append(done.Written, f.Path), append(lines, "wrote "+f.Path)
		default:
			done.Kept, lines = append(done.Kept, f.Path), append(lines, "kept "+f.Path+note)
		}
	}
	if err := a.say(done, lines...); err != nil {
		return err
	}
	for line := range strings.Lines("\n" + advice) {
		_, err = fmt.Fprintln(a.textOutput(), wording.Line(strings.TrimSuffix(line, "\n")))
	}
	return err
}

// place writes a file, or says what is to be done about the one that it keeps.
func (a *app) place(f scaffold.File, plan scaffold.Setup, force bool) (wrote bool, note string, _ error) {
	path := filepath.Join(a.repo.Root, filepath.FromSlash(f.Path))
	old, err := os.ReadFile(path)
	switch {
	case err != nil && !os.IsNotExist(err):
		return false, "", err
	case f.Text == "" || string(old) == f.Text:
		return false, "", nil
	case f.Append:
		return true, "", cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), appendTo(path, f.Text))
	case err == nil && !f.Keep && !strings.Contains(string(old), "SICKBAY_RELEASE_URL"):
		return false, ", which init did not write; move it away", nil
	case err != nil || force && !f.Keep:
		return true, "", cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(f.Text), 0o666))
	case !f.Keep:
		return false, ", which differs; --force replaces it", nil
	case f.Path == manifest.FileName:
		if policy := manifest.Parse(f.Path, old).Policy; policy.Label != plan.Label || !slices.Equal(policy.Suites, plan.Suites()) {
			note = `; give its "policy" these keys: ` + plan.Policy()
		}
		if note != "" && plan.Suites() != nil {
			note += `, and each entry one of those as its "suite"`
		}
	case !strings.Contains(string(old), ".gitlab/sickbay.yml"):
		return false, "; add to it: include: [{local: .gitlab/sickbay.yml}]", nil
	}
	return false, note, nil
}
