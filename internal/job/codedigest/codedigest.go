// Package codedigest sums a project's code up in a short text, which stays the same while only documents and comments change.
package codedigest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/comments"
	"sickbay/internal/job/workcopy"
)

// version starts each digest. It changes whenever the same code would get another digest.
const version = "c1-"

// largestSource is the size past which a file is not read as source code, and so counts with its comments.
const largestSource = 4 << 20

// Of returns the digest of some files. Those that hold tests are code, even if they are documents.
func Of(files []workcopy.ProjectFile, holdsTests map[string]bool) (string, error) {
	sums := map[string]string{}
	var documents []workcopy.ProjectFile
	var read readDocuments

	for _, file := range files {
		switch {
		case isOutput(file):
			continue
		case isDocument(file.Name) && !holdsTests[file.Name]:
			documents = append(documents, file)
			continue
		}
		sum, code, err := sumOf(file)
		if err != nil {
			return "", err
		}
		sums[file.Name] = sum
		read.noteMentions(file.Name, code)
	}

	for _, document := range documents {
		if !read.has(document.Name) {
			continue
		}
		sum, _, err := sumOf(document)
		if err != nil {
			return "", err
		}
		sums[document.Name] = sum
	}

	var lines []string
	for name, sum := range sums {
		lines = append(lines, fmt.Sprintf("%q %s", name, sum))
	}
	slices.Sort(lines)
	digest := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return fmt.Sprintf("%s%x", version, digest[:16]), nil
}

// sumOf returns a hash of all that matters of a file. For source code it also returns that code, without its comments.
func sumOf(file workcopy.ProjectFile) (sum, code string, err error) {
	if file.Path == "" {
		return fmt.Sprintf("link %q", file.Target), "", nil
	}

	hash := sha256.New()
	if comments.Knows(file.Name) && !isIn(file.Name, dataFolders) && file.Size <= largestSource {
		content, err := os.ReadFile(file.Path)
		if err != nil {
			return "", "", err
		}
		code = comments.Strip(file.Name, string(content))
		hash.Write([]byte(code))
	} else if err := copyFile(hash, file.Path); err != nil {
		return "", "", err
	}
	return fmt.Sprintf("%x %t", hash.Sum(nil), file.Executable), code, nil
}

func copyFile(to io.Writer, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// isOutput reports whether an untracked file is one that a run of the tests, of sickbay or of an editor leaves behind.
func isOutput(file workcopy.ProjectFile) bool {
	if file.Tracked {
		return false
	}
	name := path.Base(file.Name)
	if matchesAny(name, "*.log", "junit*.xml", "TEST-*.xml", "coverage.xml", "cover*.out", ".DS_Store", ".*.sw?", "*~") {
		return true
	}
	if !matchesAny(name, "*.json", "*.jsonl") || file.Size > largestSource {
		return false
	}
	// What sickbay prints of a test has its ID. The file is still empty while that command runs.
	content, err := os.ReadFile(file.Path)
	return err == nil && (len(content) == 0 || ownJSON().Match(content))
}

func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // A faulty pattern matches nothing.
		return matches
	})
}
