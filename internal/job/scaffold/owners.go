package scaffold

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest"
)

// NoOwner stands in for an owner that is not known.
const NoOwner = "@OWNER/TEAM"

// ownership returns the lines that the platform's CODEOWNERS file lacks. The last
// line that matches wins, so it takes no file from its owners unless that was asked for.
func (p Setup) ownership(repo fs.FS) File {
	places, guarded := []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}, []string{".github/workflows/", ".github/actions/sickbay/"}
	heading := "# A pull request supplies the manifest and the pipeline that judge it, so both need an owner's review.\n"
	if p.CI == "gitlab" {
		places, guarded, heading = []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}, []string{".gitlab-ci.yml", ".gitlab/"}, heading+"[sickbay]\n"
	} else if p.Triage {
		guarded = append(guarded, triageWorkflow)
	}
	f := File{Path: places[max(slices.IndexFunc(places, func(name string) bool { _, err := fs.Stat(repo, name); return err == nil }), 0)], Append: true}
	data, _ := fs.ReadFile(repo, f.Path)
	old := string(data)
	for _, path := range append([]string{manifest.FileName, f.Path}, guarded...) {
		file := path
		if strings.HasSuffix(path, "/") {
			file += "sickbay.yml"
		}
		owners := strings.Join(source.OwnersOf(old+"\n"+f.Text, file), " ")
		switch {
		case path == manifest.FileName && (!strings.Contains(old, path) || owners == "" || p.Owner != "" && p.Owner != owners):
			owners = cmp.Or(p.Owner, owners)
		case owners != "":
			continue
		case strings.HasSuffix(path, "/") && strings.Contains(old, path): // some of its files have owners of their own
			path += "sickbay*"
		}
		f.Text += "/" + path + " " + cmp.Or(owners, p.Owner, p.Fallback, NoOwner) + "\n"
	}
	if f.Text != "" {
		f.Text = heading + f.Text
	}
	if f.Text != "" && old != "" {
		f.Text = "\n" + f.Text
	}
	if strings.Contains(old, "\r\n") {
		f.Text = strings.ReplaceAll(f.Text, "\n", "\r\n")
	}
	return f
}
