package maven

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const pomFile = "pom.xml"

// modulesOf returns the folder of a project, and then those of all its modules in any profile.
// The project is given by its POM or by its folder.
func modulesOf(project string) []string { return appendModules(nil, project) }

// appendModules adds the folders of a project and its modules to a list, unless that has them already.
func appendModules(found []string, project string) []string {
	pom := project
	if info, err := os.Stat(project); err == nil && info.IsDir() {
		pom = filepath.Join(project, pomFile)
	}
	dir := filepath.Dir(pom)
	if slices.Contains(found, dir) {
		return found
	}

	found = append(found, dir)
	for _, name := range declaredModules(pom) {
		found = appendModules(found, filepath.Join(dir, strings.TrimSpace(name)))
	}
	return found
}

// declaredModules returns the paths that a POM gives for its modules.
// It reads as far as it can, in any encoding, and leaves it to Maven to say what is wrong with the file.
func declaredModules(pom string) []string {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(textOf(pom), "?")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }

	var project struct {
		Modules     []string `xml:"modules>module"`
		Subprojects []string `xml:"subprojects>subproject"`
		InProfiles  []string `xml:"profiles>profile>modules>module"`
	}
	_ = decoder.Decode(&project)
	return slices.Concat(project.Modules, project.Subprojects, project.InProfiles)
}

// testClassesDir returns the folder that a module's tests are compiled to.
func testClassesDir(module string) string { return filepath.Join(module, "target", "test-classes") }

// hasTestClass reports whether a class is among a module's compiled tests.
func hasTestClass(module, class string) bool {
	_, err := os.Stat(filepath.Join(testClassesDir(module), classFile(class)))
	return err == nil
}

// moduleAt returns the module that Maven knows by a path, which may have had its links resolved.
func moduleAt(modules []string, dir string) string {
	for _, module := range modules {
		if sameFolder(module, dir) {
			return module
		}
	}
	return dir
}

// sameFolder reports whether two paths lead to one folder, which exists.
func sameFolder(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
