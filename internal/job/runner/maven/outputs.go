package maven

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/job/runner"
)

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

func isUsualReportDir(name string) bool {
	return name == "surefire-reports" || name == "failsafe-reports"
}

// isOutput reports whether a file is of a kind that tests leave, or is in a folder where the plugins leave others too.
func isOutput(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	return isReport(path) || isCoverage(path) || isSummary(path) || isUsualReportDir(folder)
}

// findOutputs returns the modules' reports and coverage data, wherever in them a POM has put those.
// It passes over any folder that cannot be read.
func findOutputs(modules []string) []output {
	var found []output
	for _, module := range modules {
		// The separator lets the walk follow a module that is a link.
		root := module + string(filepath.Separator)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			if path == root {
				return nil
			}
			if entry.IsDir() && holdsNoOutputs(path) {
				return fs.SkipDir
			}
			if entry.Type().IsRegular() && isOutput(path) {
				found = append(found, output{path: path, module: module, stamp: runner.StampOf(path)})
			}
			return nil
		})
	}
	return found
}

// sourceDirs are the names of the folders that hold sources, or copies of them.
var sourceDirs = []string{"src", "classes", "test-classes", "node_modules"}

// holdsNoOutputs reports whether a folder is hidden, holds sources, or is another project, such as one that a test builds.
func holdsNoOutputs(dir string) bool {
	name := filepath.Base(dir)
	if strings.HasPrefix(name, ".") || slices.Contains(sourceDirs, name) {
		return true
	}
	_, err := os.Stat(filepath.Join(dir, pomFile))
	return err == nil
}

// writtenSince returns the outputs that have been made or changed since some were found.
func writtenSince(modules []string, before []output) []output {
	stamps := map[string]runner.FileStamp{}
	for _, file := range before {
		stamps[file.path] = file.stamp
	}
	isUnchanged := func(file output) bool { return !stamps[file.path].Written(file.path) }
	return slices.DeleteFunc(findOutputs(modules), isUnchanged)
}

// A backup is a copy of the modules' outputs. It is needed because Surefire has no flag that sends its reports elsewhere.
type backup struct {
	modules []string
	files   []output
	folder  string
}

// backUpOutputs copies the modules' outputs to a folder.
func backUpOutputs(modules []string, folder string) (backup, error) {
	b := backup{modules: modules, files: findOutputs(modules), folder: folder}
	for i, file := range b.files {
		if err := copyFile(file.path, b.copyOf(i)); err != nil {
			return backup{}, err
		}
	}
	return b, nil
}

// copyOf returns the path of the copy of the file at an index.
func (b backup) copyOf(index int) string { return filepath.Join(b.folder, strconv.Itoa(index)) }

// restore makes the modules' outputs as they were, but for the new ones that are to stay.
// It goes on after an error, to put back as many as it can.
func (b backup) restore(stays func(path string) bool) error {
	var errs []error
	for _, file := range writtenSince(b.modules, b.files) {
		if !stays(file.path) {
			errs = append(errs, os.Remove(file.path))
		}
	}
	for i, file := range b.files {
		_, err := os.Stat(file.path)
		if isMissing := err != nil; isMissing {
			errs = append(errs, copyFile(b.copyOf(i), file.path))
		}
	}
	return errors.Join(errs...)
}

// copyFile copies a file with its mode and its time. CI servers tell a stale report by that time.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}

	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(to, data, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
