package workcopy

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// A Census names the files by which one run of the tests can reach a later one. What tools write is left out.
// Two of them show what a command has left. Outside git, it has only the temporary files.
type Census struct {
	// Untracked holds the project's untracked and ignored files and folders, each folder before what it holds.
	Untracked []string
	// Modified holds the tracked files that differ from git's index.
	Modified []string
	// Temporary holds the entries of the temporary folder.
	Temporary []string
}

// TakeCensus returns the census of a project as it is now.
func TakeCensus(ctx context.Context, repo checkout.Repo, env process.Env) Census {
	gitNames := func(args ...string) []string {
		listed, _ := repo.Git(ctx, args...) // If git fails, no file is known.
		return strings.FieldsFunc(listed, func(r rune) bool { return r == 0 })
	}

	temp := resolved(cmp.Or(env.Get("TMPDIR"), os.TempDir()))
	var census Census
	for _, name := range gitNames("ls-files", "--others", "--directory", "--full-name", "-z", "--", ":/") {
		census.Untracked = append(census.Untracked, namesFrom(resolved(repo.Root), name, temp)...)
	}
	census.Modified = gitNames("ls-files", "--modified", "--full-name", "-z", "--", ":/")
	census.Temporary = slices.DeleteFunc(namesIn(temp), func(name string) bool {
		return isWrittenByTool(name) || endsWithAny(name, tempCaches...) || strings.HasPrefix(name, "sickbay")
	})
	return census
}

// namesFrom returns the name of one of a project's entries, and those of all that it holds.
// The temporary folder is left out if it lies in the project, since a census lists that by itself.
func namesFrom(root, start, temp string) []string {
	var names []string
	_ = filepath.WalkDir(filepath.Join(root, start), func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read here cannot be read by a test.
		}
		name, _ := filepath.Rel(root, path)
		switch {
		case e.IsDir() && (path == temp || isWrittenByTool(name) || isFilledByTool(path)):
			return fs.SkipDir
		case !isWrittenByTool(name):
			names = append(names, filepath.ToSlash(name))
		}
		return nil
	})
	return names
}

// isFilledByTool reports whether a folder holds dependencies, or is one that a build, a report of coverage or sickbay fills.
func isFilledByTool(folder string) bool {
	isBeside := func(files ...string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return exists(filepath.Join(folder, "..", file)) })
	}
	switch name := filepath.Base(folder); {
	case name == "target" && isBeside("pom.xml", "Cargo.toml"):
		return true
	case name == "build" && isBeside("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "src/main"):
		return true
	case slices.Contains([]string{"coverage", "htmlcov", ".sickbay", ".git"}, name):
		return true
	default:
		return holdsPackages(name) || isInstallation(folder) || hasCacheTag(folder)
	}
}

// Since returns what a census has and an earlier one lacks. A new folder stands for all in it.
func (c Census) Since(earlier Census) Census {
	since := Census{Modified: lackedBy(earlier.Modified, c.Modified), Temporary: lackedBy(earlier.Temporary, c.Temporary)}
	for _, name := range lackedBy(earlier.Untracked, c.Untracked) {
		last := len(since.Untracked) - 1
		if last < 0 || !strings.HasPrefix(name, since.Untracked[last]+"/") {
			since.Untracked = append(since.Untracked, name)
		}
	}
	return since
}

// lackedBy returns those of some names that a list lacks.
func lackedBy(list, names []string) []string {
	isListed := map[string]bool{}
	for _, name := range list {
		isListed[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isListed[name] })
}

// InProject returns the words for one of a census's files in the project, or "" if it has none there.
func (c Census) InProject() string {
	switch {
	case len(c.Untracked) > 0:
		return c.Untracked[0]
	case len(c.Modified) > 0:
		return "a change to " + c.Modified[0]
	default:
		return ""
	}
}

// Restore makes some tracked files of the copy what git's index has.
func (c *WorkingCopy) Restore(ctx context.Context, names []string) error {
	const namesAtOnce = 200 // This keeps a command within any system's limit.
	for some := range slices.Chunk(names, namesAtOnce) {
		if _, err := gitIn(ctx, c.Repo.Root, slices.Concat([]string{"checkout-index", "--force", "--"}, some)...); err != nil {
			return err
		}
	}
	return nil
}
