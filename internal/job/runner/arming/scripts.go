package arming

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// taskFiles holds the files in which each program finds its scripts.
var taskFiles = map[string][]string{
	"make": {"GNUmakefile", "makefile", "Makefile"},
	"MAKE": {"GNUmakefile", "makefile", "Makefile"},
	"just": {"justfile", "Justfile", ".justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"},
	"npm":  {"package.json"},
	"pnpm": {"package.json"},
	"yarn": {"package.json"},
}

const (
	// mostLookups and largestScript bound the time that a search takes.
	mostLookups   = 500
	largestScript = 256 << 10
)

var pathWord = regexp.MustCompile(`[\w./-]+`)

// Scripts returns the command, and the text of the scripts that it names, and of those that they name.
func (a *Arming) Scripts() string {
	if a.scripts == "" {
		search := scriptSearch{tried: map[string]bool{}}
		search.add(a.Repo.Dir, strings.Join(a.Command, " "))
		a.scripts = search.text.String()
	}
	return a.scripts
}

type scriptSearch struct {
	text  strings.Builder
	tried map[string]bool
}

// add takes in a script that runs in dir.
func (s *scriptSearch) add(dir, script string) {
	s.text.WriteString(script + "\n")
	for line := range strings.Lines(script) {
		words := pathWord.FindAllString(line, -1)
		for i, word := range words {
			for _, name := range taskFiles[word] {
				s.read(folderOf(dir, words[i+1:]), name)
			}
			if mayNameScript(word) {
				s.read(dir, word)
			}
		}
	}
}

// folderOf returns the folder in which a program such as make works, given its arguments.
func folderOf(dir string, arguments []string) string {
	if len(arguments) > 1 && arguments[0] == "-C" {
		return filepath.Join(dir, arguments[1])
	}
	return dir
}

func mayNameScript(word string) bool {
	switch filepath.Ext(word) {
	case ".sh", ".bash", ".mk":
		return true
	case "":
		return strings.Contains(word, "/") && !filepath.IsAbs(word)
	default:
		return false
	}
}

func (s *scriptSearch) read(dir, name string) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	if s.tried[path] || len(s.tried) >= mostLookups {
		return
	}
	s.tried[path] = true

	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return
	}
	text, err := os.ReadFile(path)
	if isText := err == nil && !bytes.Contains(text, []byte{0}); isText {
		s.add(dir, string(text))
	}
}
