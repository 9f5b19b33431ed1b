package maven

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
)

var languages = []string{"java", "kotlin", "groovy", "scala"}

// A located result is one with the folder of the module that has its test.
type located struct {
	*result.Result
	module string
}

// sources finds the files of test classes. They are there before anything is compiled, and whichever
// modules a command builds, so what is learned from them is the same in every run.
type sources struct {
	repo    checkout.Repo
	modules []string
	files   map[string]map[string]string // by class and then by module, once they have been looked for
	texts   map[string]string
}

// newSources takes a command's modules, and adds those of any project further up that they are part of.
func newSources(r checkout.Repo, own []string) *sources {
	all := slices.Clone(own)
	for _, dir := range r.Upward() {
		if dir == own[0] {
			continue
		}
		if family := modules(filepath.Join(dir, "pom.xml"), nil); slices.Contains(family, own[0]) {
			all = append(all, family...)
		}
	}
	slices.Sort(all)
	return &sources{repo: r, modules: slices.Compact(all), texts: map[string]string{}}
}

// filesOf returns the source of a class in each module that has one.
func (s *sources) filesOf(class string) map[string]string {
	if s.files == nil {
		s.files = map[string]map[string]string{}
		for _, module := range s.modules {
			for _, language := range languages {
				s.index(module, filepath.Join(module, "src", "test", language))
			}
		}
	}
	return s.files[outermost(class)]
}

func (s *sources) index(module, root string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			class := dotted(strings.TrimSuffix(path, filepath.Ext(path)))
			if s.files[class] == nil {
				s.files[class] = map[string]string{}
			}
			s.files[class][module] = filepath.Join(root, path)
		}
		return nil
	})
}

func (s *sources) text(file string) string {
	if _, known := s.texts[file]; !known {
		data, _ := os.ReadFile(file) // one that cannot be read declares nothing
		s.texts[file] = string(data)
	}
	return s.texts[file]
}

// hasNamesake reports whether another module has a class of the same name that may declare or inherit the same test.
func (s *sources) hasNamesake(test located) bool {
	for module, file := range s.filesOf(test.Scope) {
		if module == test.module {
			continue
		}
		text := s.text(file)
		if strings.Contains(text, test.Title()) || strings.Contains(text, " extends ") || strings.Contains(text, " implements ") {
			return true
		}
	}
	return false
}

// gather returns one result for each test of a build. Overloads share a name, and
// so keep only the tags that all have: one's tag must not excuse or skip another.
func (s *sources) gather(tests []located) []*result.Result {
	s.identify(tests)
	var all result.Builder
	for _, test := range tests {
		if first := all.Find(test.Test, test.Project); first != nil {
			first.Tags = common(first.Tags, test.Tags)
		}
		all.Repeat(test.Result)
	}
	return all.Results
}

// identify completes the names of a build's tests.
//
// A method that two modules have is two tests, so each gets its module's folder as a first title. A name without
// that title then fits both, and excuses neither. Every other test is named by its class and method alone.
func (s *sources) identify(tests []located) {
	firstModule, shared := map[method]string{}, map[method]bool{}
	for _, test := range tests {
		m := methodOf(test.Test)
		if _, seen := firstModule[m]; !seen {
			firstModule[m] = test.module
		}
		shared[m] = shared[m] || firstModule[m] != test.module
	}
	for _, test := range tests {
		// Nested classes are scopes of their own, and only the file says that they share their state.
		file := s.filesOf(test.Scope)[test.module]
		if file != "" && (strings.Contains(test.Scope, "$") || strings.Contains(s.text(file), "@Nested")) {
			test.File = s.repo.Locate(file)
		}
		if shared[methodOf(test.Test)] || s.hasNamesake(test) {
			test.Path = slices.Concat([]string{s.repo.Locate(test.module)}, test.Path)
		}
	}
}
