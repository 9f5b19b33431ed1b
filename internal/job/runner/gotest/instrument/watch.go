package instrument

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/runner/gotest/gosource"
)

// standardGlobals are the globals of the standard library that tests are known to change, by import path.
// A name that ends in "()" is a function which returns a pointer to the state.
var standardGlobals = []struct {
	importPath string
	names      []string
}{
	{"crypto/rand", []string{"Reader"}},
	{"flag", []string{"CommandLine", "Usage"}},
	{"log", []string{"Default()"}},
	{"net", []string{"DefaultResolver"}},
	{"net/http", []string{"DefaultClient", "DefaultServeMux", "DefaultTransport"}},
	{"os", []string{"Args", "Stderr", "Stdin", "Stdout"}},
	{"time", []string{"Local"}},
}

// Qualifiers returns what comes before the dot in the names of some packages' variables, by import path.
// That is a package's name, or its import path if an earlier one has that name.
func Qualifiers(packages []GoPackage) map[string]string {
	taken := map[string]bool{}
	qualifiers := map[string]string{}
	for _, p := range packages {
		qualifiers[p.ImportPath] = p.Name
		if taken[p.Name] {
			qualifiers[p.ImportPath] = p.ImportPath
		}
		taken[p.Name] = true
	}
	return qualifiers
}

// AddWatch tells the probe of the variables of the project's packages, the tested one among them, and of those of the
// standard library's packages that the binary has anyway.
func (s *Sources) AddWatch(own []GoPackage, standard []string) {
	qualifiers := Qualifiers(own)
	for _, p := range own {
		s.register(p.Dir, slices.Concat(p.GoFiles, p.CgoFiles), p.Name, qualifiers[p.ImportPath], "zz_sickbay_watch.go")
	}

	p := s.Tested
	s.register(p.Dir, p.TestGoFiles, p.Name, qualifiers[p.ImportPath], "zz_sickbay_watch_test.go")
	s.register(p.Dir, p.XTestGoFiles, p.Name+"_test", p.Name+"_test", "zz_sickbay_watch_external_test.go")

	for i, globals := range standardGlobals {
		if slices.Contains(standard, globals.importPath) {
			s.addToProbe(fmt.Sprintf("standard%d.go", i), standardRegistration(globals.importPath, globals.names))
		}
	}
}

// register adds a file to a package, which gives the probe the variables of some of its files.
func (s *Sources) register(dir string, files []string, packageName, qualifier, addedFile string) {
	// The descriptors of protocol buffers are large, and fill themselves in when they are first used.
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return strings.HasSuffix(name, ".pb.go") })
	variables := gosource.Parse(dir, files, nil).Variables()
	if len(variables) == 0 {
		return
	}

	text := fmt.Appendf(nil, "package %s\n\nimport sickbayprobe %q\n\nfunc init() {\n", packageName, s.probePath())
	for _, name := range variables {
		text = fmt.Appendf(text, "\tsickbayprobe.Watch(%q, &%s)\n", qualifier+"."+name, name)
	}
	s.Files[filepath.Join(dir, addedFile)] = append(text, "}\n"...)
}

// standardRegistration returns a file of the probe's that registers some globals of the standard library.
func standardRegistration(importPath string, names []string) []byte {
	text := fmt.Appendf(nil, "package probe\n\nimport %q\n\nfunc init() {\n", importPath)
	for _, name := range names {
		qualified := path.Base(importPath) + "." + name
		pointer := "&" + qualified
		if strings.HasSuffix(name, "()") {
			pointer = qualified
		}
		text = fmt.Appendf(text, "\tWatch(%q, %s)\n", qualified, pointer)
	}
	return append(text, "}\n"...)
}
