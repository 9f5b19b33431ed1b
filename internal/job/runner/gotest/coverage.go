package gotest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A script's later step may hold the coverage profile against a threshold. A package that panicked, or that -failfast
// kept from starting, is not in the profile at all, and a threshold could be met only for that reason.

const coverProfileFlag = "coverprofile"

// scriptsProfile returns the path of the coverage profile that a script has asked for, or "".
func (s *session) scriptsProfile() string {
	name := s.args.value(coverProfileFlag)
	if !s.task.InScript || name == "" {
		return ""
	}
	path := name
	for _, folder := range []string{s.args.value("outputdir"), s.args.value("C")} {
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
	}
	return s.task.Repo.Abs(path)
}

// writeEmptyProfile leaves a script the profile of a run that had no packages.
func (s *session) writeEmptyProfile() error {
	path := s.scriptsProfile()
	if path == "" {
		return nil
	}
	usualMode := "set"
	if s.args.isOn("race") {
		usualMode = "atomic"
	}
	return os.WriteFile(path, []byte("mode: "+cmp.Or(s.args.value("covermode"), usualMode)+"\n"), 0o666)
}

// completeProfile adds to a script's profile what the last quiet run covered.
func (s *session) completeProfile() error {
	path := s.scriptsProfile()
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // There is no profile, or it went to a device, from which no step can read it again.
	}
	later, err := os.ReadFile(filepath.Join(s.task.Scratch, coverProfileFlag))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	first, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(mergeProfiles(string(first), string(later))), 0o666)
}

// mergeProfiles returns a profile with the blocks of two. A block that both have keeps its place, and gets the higher count.
func mergeProfiles(first, later string) string {
	var lines []string
	positions := map[string]int{}
	for line := range strings.Lines(first) {
		block, _ := splitCount(line)
		positions[block] = len(lines)
		lines = append(lines, line)
	}

	for line := range strings.Lines(later) {
		block, count := splitCount(line)
		position, isKnown := positions[block]
		if !isKnown {
			positions[block] = len(lines)
			lines = append(lines, line)
			continue
		}
		if _, earlierCount := splitCount(lines[position]); count > earlierCount {
			lines[position] = line
		}
	}
	return strings.Join(lines, "")
}

// splitCount splits a line such as "shop/cart.go:3.14,5.2 1 7" before its last word, which says how often the block ran.
func splitCount(line string) (block string, count int) {
	lastWord := strings.LastIndexByte(line, ' ') + 1
	count, _ = strconv.Atoi(strings.TrimSpace(line[lastWord:])) // The first line ends with the mode instead.
	return line[:lastWord], count
}
