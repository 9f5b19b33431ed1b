package codedigest

import (
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/lazy"
)

var (
	// Whatever is in one of dataFolders is data, so its comments count too.
	dataFolders = strings.Fields("testdata test_data test-data fixtures __fixtures__ __snapshots__ snapshots golden")
	// A file in one of codeFolders may be a test's input, or a template, though it looks like a document.
	codeFolders = []string{"test", "tests", "__tests__", "spec", "e2e", "resources", "templates", "src", "lib", "app", "content"}
	docFolders  = []string{"doc", "docs", "documentation", ".github"}

	// customaryDocument matches the names that projects give to their documents, wherever those are.
	customaryDocument = lazy.Regexp(`(?i)^(readme|changelog|changes|history|news|licen[sc]e|copying|notice|authors|` +
		`contributors|contributing|codeowners)(\.(md|markdown|rst|adoc|txt))?$`)
	// packagingScripts name documents only to publish them.
	packagingScripts = []string{"setup.py", "conf.py", "*.gemspec", "*.gradle.kts"}

	documentExtension = lazy.Regexp(`\.(md|markdown|rst|adoc|txt|png|jpe?g|gif|svg)\b`)
	embedDirective    = lazy.Regexp(`(?m)^//go:embed (.*)`)
	ownJSON           = lazy.Regexp(`"testId": ?"t\d+-|^\{\s*"verified":`)
)

// isDocument reports whether a file looks to be only for people to read.
func isDocument(name string) bool {
	switch {
	case isIn(name, dataFolders):
		return false
	case customaryDocument().MatchString(path.Base(name)):
		return true
	case isIn(name, codeFolders) && !isIn(name, docFolders):
		return false
	case matchesAny(path.Base(name), "*.md", "*.markdown", "*.rst", "*.adoc"):
		return true
	default:
		return isIn(name, docFolders) && matchesAny(path.Base(name), "*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg")
	}
}

// isIn reports whether a file lies in a folder that has one of some names.
func isIn(name string, folders []string) bool {
	isWanted := func(folder string) bool { return slices.Contains(folders, folder) }
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), isWanted)
}

// readDocuments are those that a project's code may read, as a Rust crate does to run its README's examples.
type readDocuments struct {
	// names holds the names of files, without their folders, that the code has.
	names map[string]bool
	// embedded holds the patterns of the files and folders that Go embeds.
	embedded []string
}

// noteMentions takes in the code of a file, without its comments.
func (r *readDocuments) noteMentions(file, code string) {
	if matchesAny(path.Base(file), packagingScripts...) {
		return
	}
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for _, found := range documentExtension().FindAllStringIndex(code, -1) {
		start := strings.LastIndexAny(code[:found[0]], "\"'`/\\ \n(") + 1
		r.names[code[start:found[1]]] = true
	}

	if !strings.Contains(code, "//go:embed") {
		return
	}
	for _, directive := range embedDirective().FindAllStringSubmatch(code, -1) {
		for pattern := range strings.FieldsSeq(directive[1]) {
			pattern = strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")
			r.embedded = append(r.embedded, path.Join(path.Dir(file), pattern))
		}
	}
}

func (r *readDocuments) has(document string) bool {
	for name := document; name != "."; name = path.Dir(name) {
		if matchesAny(name, r.embedded...) {
			return true
		}
	}
	return r.names[path.Base(document)]
}
