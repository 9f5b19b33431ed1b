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

// languages are the folders of src/test that hold the sources of tests.
var languages = []string{"java", "kotlin", "groovy", "scala"}

// A moduleResult is a result, with the folder of the module that has its test.
type moduleResult struct {
	*result.Result
	module string
}

// sources finds the files of test classes. They are there before anything is compiled, and whichever
// modules a command builds, so what is learned from them is the same in every run.
type sources struct {
	repo    checkout.Repo
	modules []string
	// files holds the path of each source, by its class and then by its module. It is nil until a file is asked for.
	files map[string]map[string]string
	// texts holds the files that have been read, by path.
	texts map[string]string
	// compiled is set in a script, where no one build has the results of all modules to compare.
	compiled *classpath
}

// newSources takes a command's modules, and adds those of any project further up that they are part of.
func newSources(repo checkout.Repo, commandModules []string) *sources {
	project := commandModules[0]
	all := slices.Clone(commandModules)
	for _, dir := range repo.Upward() {
		if dir == project {
			continue
		}
		if modules := modulesOf(filepath.Join(dir, pomFile)); slices.Contains(modules, project) {
			all = append(all, modules...)
		}
	}
	slices.Sort(all)
	return &sources{repo: repo, modules: slices.Compact(all), texts: map[string]string{}}
}

// addOtherProjects adds the repository's other projects. A script may build those too, though no POM joins them to this one.
func (s *sources) addOtherProjects() {
	s.modules = append(s.modules, projectsUnder(s.repo.Root)...)
	slices.Sort(s.modules)
	s.modules = slices.Compact(s.modules)
	s.compiled = newClasspath(s.modules)
}

// filesOf returns the source of a class in each module that has one, by module.
func (s *sources) filesOf(class string) map[string]string {
	if s.files == nil {
		s.files = map[string]map[string]string{}
		for _, module := range s.modules {
			for _, language := range languages {
				s.addFiles(module, filepath.Join(module, "src", "test", language))
			}
		}
	}
	return s.files[outermost(class)]
}

// addFiles notes each file under a root, which need not exist, as the source of the class that its path names.
func (s *sources) addFiles(module, root string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if isFile := err == nil && !entry.IsDir(); isFile {
			class := dotted(strings.TrimSuffix(path, filepath.Ext(path)))
			if s.files[class] == nil {
				s.files[class] = map[string]string{}
			}
			s.files[class][module] = filepath.Join(root, path)
		}
		return nil
	})
}

// text returns a file's text, and reads it only once. One that cannot be read declares nothing.
func (s *sources) text(file string) string {
	if _, known := s.texts[file]; !known {
		s.texts[file] = textOf(file)
	}
	return s.texts[file]
}

// hasNamesake reports whether another module has a class of the same name that may declare or inherit the same test.
func (s *sources) hasNamesake(test moduleResult) bool {
	for module, file := range s.filesOf(test.Scope) {
		if module == test.module {
			continue
		}
		text := s.text(file)
		mayDeclare := strings.Contains(text, test.Title())
		mayInherit := strings.Contains(text, " extends ") || strings.Contains(text, " implements ")
		if mayDeclare || mayInherit {
			return true
		}
	}
	return s.compiled != nil && s.hasCompiledNamesake(test)
}

// hasCompiledNamesake is hasNamesake for classes whose sources are somewhere unusual, or do not show what they inherit.
func (s *sources) hasCompiledNamesake(test moduleResult) bool {
	comesFromJar := !hasTestClass(test.module, test.Scope) && s.filesOf(test.Scope)[test.module] == ""
	for _, module := range s.modules {
		if module == test.module {
			continue
		}
		if comesFromJar && strings.Contains(s.text(filepath.Join(module, pomFile)), "dependenciesToScan") {
			return true
		}
		if hasTestClass(module, test.Scope) && s.compiled.find(testClassesDir(module), methodOf(test.Test)).name != "" {
			return true
		}
	}
	return false
}

// merge returns one result for each test of a build. Overloads share a name, and
// so keep only the tags that all have: one's tag must not excuse or skip another.
func (s *sources) merge(tests []moduleResult) []*result.Result {
	s.completeNames(tests)

	var all result.Builder
	for _, test := range tests {
		if first := all.Find(test.Test, test.Project); first != nil {
			first.Tags = commonTags(first.Tags, test.Tags)
		}
		all.Repeat(test.Result)
	}
	return all.Results
}

// completeNames gives a build's tests their modules and their files, where those are needed.
//
// A method that two modules have is two tests, so each gets its module's folder as a first title. A name without
// that title then fits both, and excuses neither. Every other test is named by its class and method alone.
func (s *sources) completeNames(tests []moduleResult) {
	inSeveralModules := methodsInSeveralModules(tests)
	for _, test := range tests {
		// Nested classes are scopes of their own, and only the file says that they share their state.
		file := s.filesOf(test.Scope)[test.module]
		if file != "" && (isNested(test.Scope) || strings.Contains(s.text(file), "@Nested")) {
			test.File = s.repo.Locate(file)
		}

		if inSeveralModules[methodOf(test.Test)] || s.hasNamesake(test) {
			test.Path = slices.Concat([]string{s.repo.Locate(test.module)}, test.Path)
		}
	}
}

// methodsInSeveralModules returns the set of the methods that have results in more than one module.
func methodsInSeveralModules(tests []moduleResult) map[method]bool {
	firstModule := map[method]string{}
	inSeveral := map[method]bool{}
	for _, test := range tests {
		m := methodOf(test.Test)
		if first, seen := firstModule[m]; !seen {
			firstModule[m] = test.module
		} else if first != test.module {
			inSeveral[m] = true
		}
	}
	return inSeveral
}
