// Package comments takes the comments out of source code, so that two versions of a file can be compared as code.
//
// A comment that a tool acts on is code: a directive, a doctest, an example's output. So is all that is in doubt.
package comments

import (
	"path"
	"strings"
)

// languages holds the languages that a scanner can read, by the extensions of their files.
var languages = map[string]*language{
	".py": &python, ".pyi": &python,
	".js": &javaScript, ".jsx": &javaScript, ".mjs": &javaScript, ".cjs": &javaScript, ".tsx": &javaScript,
	".ts": &typeScript, ".mts": &typeScript, ".cts": &typeScript,
	".java": &java, ".kt": &kotlin, ".kts": &kotlin,
	".rb": &ruby, ".rake": &ruby, ".gemspec": &ruby,
	".rs": &rust,
}

// Knows reports whether a file is in a language whose comments Strip can find.
func Knows(name string) bool {
	extension := path.Ext(name)
	return extension == ".go" || languages[extension] != nil
}

// Strip returns a file's code in a form that is the same whatever comments and blank lines it has. That form is only
// for comparing. A file in another language, or one that cannot be read with certainty, is returned as it is.
func Strip(name, text string) string {
	code, ok := text, false
	if path.Ext(name) == ".go" {
		code, ok = stripGo(name, text)
	} else if language := languages[path.Ext(name)]; language != nil {
		code, ok = language.strip(text)
	}
	if !ok {
		return text
	}
	return code
}

// lineEnd returns the position of the end of the line that has a position, before its line break.
func lineEnd(text string, position int) int {
	if length := strings.IndexByte(text[position:], '\n'); length >= 0 {
		return position + length
	}
	return len(text)
}

// lineStart returns the position at which the line that has a position starts.
func lineStart(text string, position int) int {
	return strings.LastIndexByte(text[:position], '\n') + 1
}
