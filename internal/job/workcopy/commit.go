package workcopy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
)

// localFiles are what a developer's set-up leaves untracked, and the tests of any commit may need. None is built from code.
var localFiles = []string{
	".env", ".env.*", ".npmrc", ".python-version", ".bundle/config", "local.properties",
	".envrc", ".nvmrc", ".ruby-version", ".tool-versions", "*.local", "*.local.*", "local_settings.py", "settings_local.py",
	"config/database.yml", "config/application.yml", "config/master.key", "config/credentials/*.key", "go.work", "go.work.sum",
	"gradle-wrapper.jar", "maven-wrapper.jar",
	"Cargo.lock", "Gemfile.lock", "uv.lock", "poetry.lock", "*.egg-info/*", "_version.py",
}

// At returns a snapshot with a commit's tracked files, and with this snapshot's dependencies and local settings.
// It has no other untracked file, since that may have been built from other code, unless it is at one of some names.
func (s *TreeSnapshot) At(ctx context.Context, commit string, untracked ...string) (*TreeSnapshot, error) {
	folder, err := claim(s.place(), "commit of "+s.repo.Root)
	if err != nil {
		return nil, err
	}
	old := &TreeSnapshot{origin: s.origin, folder: folder, isOfCommit: true}
	if err := old.fillFrom(ctx, s, commit, untracked); err != nil {
		return nil, errors.Join(fmt.Errorf("checking out %.7s in a copy: %w", commit, err), old.Close())
	}
	return old, nil
}

func (s *TreeSnapshot) fillFrom(ctx context.Context, present *TreeSnapshot, commit string, untracked []string) error {
	if err := present.checkOut(ctx, "", commit, s.Folder()); err != nil {
		return err
	}
	var err error
	if s.entries, err = s.survey(ctx, s.Folder(), math.MaxUint64); err != nil {
		return err
	}

	tracked, err := present.gitFiles(ctx, "--cached")
	if err != nil {
		return err
	}

	folders := map[string]bool{".": true}
	for _, e := range s.entries {
		folders[e.name] = e.kind == plainFolder
	}
	for _, e := range present.entries {
		name := filepath.ToSlash(e.name)
		isAskedFor := hasPart(name, func(part string) bool { return slices.Contains(untracked, part) })
		if tracked[name] || !isAskedFor && !e.servesAnyCommit() {
			continue
		}
		// Such an entry may need one folder that the commit lacks, as vendor/bundle does.
		parent := filepath.Dir(e.name)
		if _, isTaken := folders[parent]; !isTaken && folders[filepath.Dir(parent)] {
			s.entries = append(s.entries, entry{name: parent, kind: plainFolder, mode: os.ModeDir | 0o755, modified: e.modified})
			folders[parent] = true
		}
		if _, isTaken := folders[e.name]; !isTaken && folders[parent] {
			s.entries = append(s.entries, e)
			folders[e.name] = e.kind == plainFolder
		}
	}
	return nil
}

// servesAnyCommit reports whether an untracked entry is a dependency or a setting.
func (e entry) servesAnyCommit() bool {
	switch e.kind {
	case sharedEntry, packageFolder:
		return true
	case plainLink:
		return isInstallation(e.source) || holdsPackages(filepath.Base(e.name)) || endsWithAny(e.name, localFiles...)
	case cacheFolder:
		// Cargo's holds the dependencies, and the project's own crates are built again.
		return exists(filepath.Join(e.source, ".rustc_info.json"))
	default:
		return e.kind == plainFile && endsWithAny(e.name, localFiles...)
	}
}

// checkOut writes a commit's files to a folder, with a repository of their own. The commit is one of the snapshot's
// repository, or of the submodule that has some name. Submodules that the user has not checked out stay empty.
func (s *TreeSnapshot) checkOut(ctx context.Context, submodule, commit, destination string) error {
	dotGit := filepath.Join(submodule, ".git")
	var repository []entry
	for _, e := range s.entries {
		if isWithin(e.name, dotGit) && e.name != filepath.Join(dotGit, "index") {
			e.name = ".git" + strings.TrimPrefix(e.name, dotGit)
			repository = append(repository, e)
		}
	}
	if len(repository) == 0 {
		if submodule == "" {
			return errors.New("the project is not in a git repository")
		}
		return nil
	}
	if _, err := writeEntries(ctx, destination, repository); err != nil {
		return err
	}

	_, err := gitIn(ctx, destination, "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit)
	if err != nil {
		return err
	}
	staged, err := gitIn(ctx, destination, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for line := range strings.SplitSeq(staged, "\x00") {
		// Each line has a mode, a hash and a stage, and then a tab and a name.
		const submoduleMode = "160000 "
		rest, isSubmodule := strings.CutPrefix(line, submoduleMode)
		if !isSubmodule {
			continue
		}
		hash, _, _ := strings.Cut(rest, " ")
		_, name, _ := strings.Cut(rest, "\t")
		if err := s.checkOut(ctx, filepath.Join(submodule, name), hash, filepath.Join(destination, name)); err != nil {
			return err
		}
	}
	return nil
}

// gitIn runs git on the repository in a folder, with no hooks, and with no variable that leads to another repository.
func gitIn(ctx context.Context, folder string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-C", folder, "-c", "core.hooksPath=" + os.DevNull}, args)...)
	env := process.Env(cmd.Environ()).ForChild().With("GIT_TERMINAL_PROMPT=0")
	for _, name := range gitVariables {
		env = env.Without(name)
	}
	cmd.Env = env

	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}
