package maven

import (
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/runner"
)

// modules returns the folder of a POM, and those of all its modules in any profile.
func modules(pom string, found []string) []string {
	if info, err := os.Stat(pom); err == nil && info.IsDir() {
		pom = filepath.Join(pom, "pom.xml")
	}
	dir := filepath.Dir(pom)
	if slices.Contains(found, dir) {
		return found
	}
	found = append(found, dir)
	var project struct {
		Modules     []string `xml:"modules>module"`
		Subprojects []string `xml:"subprojects>subproject"`
		InProfiles  []string `xml:"profiles>profile>modules>module"`
	}
	data, _ := os.ReadFile(pom) // Maven will say what is wrong with it
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(string(data), "?")))
	decoder.Strict, decoder.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	_ = decoder.Decode(&project)
	for _, name := range slices.Concat(project.Modules, project.Subprojects, project.InProfiles) {
		found = modules(filepath.Join(dir, strings.TrimSpace(name)), found)
	}
	return found
}

// An output is a file that tests leave behind, as it was when it was found.
type output struct {
	path, module string
	stamp        runner.FileStamp
}

func isReport(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "TEST-") && filepath.Ext(path) == ".xml"
}

func isSummary(path string) bool { return filepath.Base(path) == "failsafe-summary.xml" }

func isCoverage(path string) bool {
	return strings.Contains(filepath.Base(path), "jacoco") && filepath.Ext(path) == ".exec"
}

// outputs finds the modules' reports and coverage data, wherever in them a POM has put those.
func outputs(modules []string) (found []output) {
	for _, module := range modules {
		// The separator lets the walk follow a module that is a link.
		root := module + string(filepath.Separator)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			switch folder := filepath.Base(filepath.Dir(path)); {
			case path == root:
			case entry.IsDir() && holdsNoOutputs(path):
				return fs.SkipDir
			case !entry.Type().IsRegular():
			case isReport(path), isCoverage(path), isSummary(path), folder == "surefire-reports", folder == "failsafe-reports":
				found = append(found, output{path, module, runner.StampOf(path)})
			}
			return nil
		})
	}
	return found
}

// holdsNoOutputs is true of sources and their copies, and of another project, such as one that a test builds.
func holdsNoOutputs(dir string) bool {
	name := filepath.Base(dir)
	_, err := os.Stat(filepath.Join(dir, "pom.xml"))
	return err == nil || name[0] == '.' || slices.Contains([]string{"src", "classes", "test-classes", "node_modules"}, name)
}

// written returns the outputs that have been made or changed since some were found.
func written(modules []string, before []output) []output {
	stamps := map[string]runner.FileStamp{}
	for _, o := range before {
		stamps[o.path] = o.stamp
	}
	return slices.DeleteFunc(outputs(modules), func(o output) bool { return !stamps[o.path].Written(o.path) })
}

// preserve copies the modules' outputs to a folder, and returns the way to make them as they are now.
// Surefire has no flag that sends its reports elsewhere.
func preserve(modules []string, folder string) (restore func() error, err error) {
	before := outputs(modules)
	for i, o := range before {
		if err := copyFile(o.path, filepath.Join(folder, strconv.Itoa(i))); err != nil {
			return nil, err
		}
	}
	return func() (err error) {
		for _, o := range written(modules, before) {
			err = errors.Join(err, os.Remove(o.path))
		}
		for i, o := range before {
			if _, missing := os.Stat(o.path); missing != nil {
				err = errors.Join(err, copyFile(filepath.Join(folder, strconv.Itoa(i)), o.path))
			}
		}
		return err
	}, nil
}

// copyFile keeps the file's time, by which CI servers tell a stale report.
func copyFile(from, to string) error {
	info, statErr := os.Stat(from)
	data, err := os.ReadFile(from)
	if err := errors.Join(statErr, err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
