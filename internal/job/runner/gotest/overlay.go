package gotest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/gotest/ginkgo"
)

// An overlay is the file behind the go command's -overlay flag, by which a build sees other sources than those on disk.
type overlay struct{ Replace map[string]string }

// overlayFlag returns the flag that adds to the build what a run needs, if it needs anything:
// the hook for each Ginkgo suite, and the means to leave out subtests exactly. The user's own overlay is kept.
func (s *session) overlayFlag(leftOut []string) ([]string, error) {
	files := s.overlayFiles(leftOut)
	if len(files) == 0 {
		return nil, nil
	}
	flag, err := s.writeOverlay(s.task.Scratch, files)
	if err != nil {
		return nil, err
	}
	return []string{flag}, nil
}

// writeOverlay writes into a folder an overlay that has some files and the user's own, and returns the flag for it.
func (s *session) writeOverlay(folder string, files map[string][]byte) (string, error) {
	merged, err := s.usersOverlay()
	if err != nil {
		return "", err
	}
	// The go command refuses two spellings of one path.
	maps.DeleteFunc(merged.Replace, func(path, _ string) bool { return files[s.goPath(path)] != nil })

	for path, text := range files {
		replacement := filepath.Join(folder, "overlay-"+strconv.Itoa(len(merged.Replace))+".go")
		if err := os.WriteFile(replacement, text, 0o600); err != nil {
			return "", err
		}
		merged.Replace[path] = replacement
	}

	text, err := json.Marshal(merged)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "overlay.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return "", err
	}
	return "-overlay=" + path, nil
}

// goPath returns the absolute path of a file as the go command finds it, which is after its -C.
func (s *session) goPath(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.args.value("C"), path)
	}
	return s.task.Repo.Abs(path)
}

// overlayFiles returns the text of each file that a run has to add to the build or replace in it, by path.
func (s *session) overlayFiles(leftOut []string) map[string][]byte {
	files := map[string][]byte{}
	if slices.ContainsFunc(leftOut, s.leavesOutExactly) {
		files[s.matcherPath()] = s.exactMatcher()
	}
	for _, src := range s.listed {
		if src.usesGinkgo() {
			files[filepath.Join(src.Dir, ginkgo.HookFile)] = ginkgo.Hook(src.ginkgoUser, src.ImportPath)
		}
	}
	return files
}

// usersOverlay returns the overlay that the command has already, or an empty one.
func (s *session) usersOverlay() (overlay, error) {
	users := overlay{Replace: map[string]string{}}
	path := s.args.value("overlay")
	if path == "" {
		return users, nil
	}

	text, err := os.ReadFile(s.goPath(path))
	if err != nil {
		return overlay{}, err
	}
	var read overlay
	if err := json.Unmarshal(text, &read); err != nil {
		return overlay{}, fmt.Errorf("%s: %w", path, err)
	}
	maps.Copy(users.Replace, read.Replace)
	return users, nil
}

// No value of -skip can leave out a subtest "a" and keep its sibling "a/b", which the testing package
// takes for a part of it. So that package's matcher is wrapped in one that also knows whole names.

//go:embed exact.go.txt
var exactWrapper string

// matcherFunction is how the testing package declares the function that is wrapped.
const matcherFunction = "func (m *matcher) fullName(c *common, subname string) (name string, ok, partial bool) {"

func (s *session) matcherPath() string {
	return filepath.Join(s.env.GOROOT, "src", "testing", "match.go")
}

// exactMatcher returns the testing package's match.go with the wrapper, or nil if the build cannot take it.
func (s *session) exactMatcher() []byte {
	if !s.matcherIsKnown && s.canOverlayTesting() {
		s.matcher = wrappedMatcher(s.matcherPath())
	}
	s.matcherIsKnown = true
	return s.matcher
}

// wrappedMatcher returns the text of match.go with the wrapper added.
// It returns nil if the file cannot be read, or is of a version of Go that declares the function otherwise.
func wrappedMatcher(path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(text, []byte(matcherFunction)) {
		return nil
	}
	renamed := strings.Replace(matcherFunction, "fullName", "fullNameByPattern", 1)
	text = bytes.Replace(text, []byte(matcherFunction), []byte(renamed), 1)
	return append(text, exactWrapper...)
}

// inModuleCache reports whether a folder is among the modules and toolchains that Go downloads.
// The go command refuses an overlay for those.
func (s *session) inModuleCache(dir string) bool {
	relative, err := filepath.Rel(s.env.GOMODCACHE, dir)
	return err == nil && filepath.IsLocal(relative)
}

// canOverlayTesting reports whether an overlay would reach the testing package.
func (s *session) canOverlayTesting() bool {
	isDownloaded := s.inModuleCache(s.env.GOROOT)
	// The cover tool reads a package's files from the disk.
	isCovered := slices.ContainsFunc(strings.Split(s.args.value("coverpkg"), ","), mayMatchTesting)
	return !isDownloaded && !isCovered && s.args.value("compiler") != "gccgo"
}

// mayMatchTesting reports whether a pattern for packages may take in the testing package.
func mayMatchTesting(pattern string) bool {
	return slices.Contains([]string{"all", "std", "..."}, pattern) || strings.HasPrefix(pattern, "testing")
}

// exactAlternative returns the part of a value of -skip by which the wrapper knows a test. As a pattern,
// it skips nothing even for a matcher that accepts everything, since it has more levels than any test's name.
func exactAlternative(name string) string {
	return fmt.Sprintf("^exactly:%x$", name) + strings.Repeat("/-", unreachedLevels)
}

const unreachedLevels = 20

// generatedAlternative is exactAlternative for a test that will have another seed or address in its name next time.
func generatedAlternative(test result.Test) string {
	pattern := "^" + result.TitlePattern(test.Name()) + "$"
	return fmt.Sprintf("^generated:%d:%x$", test.Ordinal, pattern) + strings.Repeat("/-", unreachedLevels)
}
