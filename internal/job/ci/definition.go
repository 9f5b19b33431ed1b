package ci

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Definition returns a digest of the files in a checkout that say which jobs a platform's builds have.
// It returns "" if it finds none.
func Definition(platformName, root string) string {
	sum := sha256.New()
	found := false
	for _, pattern := range platformNamed(platformName).definitionFiles {
		paths, _ := filepath.Glob(filepath.Join(root, pattern)) // An odd root only leaves the definition unknown.
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil { // It may be a folder.
				continue
			}
			found = true
			// Git may change the ends of lines on Windows, and all the jobs of a build must agree.
			sum.Write(bytes.ReplaceAll(data, []byte("\r"), nil))
		}
	}

	if !found {
		return ""
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
