package maven

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A plugin is Surefire or Failsafe.
type plugin struct {
	name, goal string
	property   string // that takes the place of its includes and excludes
	includes   string // by default
	mayBeEmpty string // the flags that let that property pick no test
}

var plugins = []plugin{
	{"surefire", "test", "test", "**/Test*.java,**/*Test.java,**/*Tests.java,**/*TestCase.java", "-Dsurefire.failIfNoSpecifiedTests=false"},
	{"failsafe", "integration-test", "it.test", "**/IT*.java,**/*IT.java,**/*ITCase.java", "-Dfailsafe.failIfNoSpecifiedTests=false -Dit.failIfNoSpecifiedTests=false"},
}

// An execution is one run of a plugin in one module.
type execution struct {
	plugin
	version  string
	settings map[string]string
	module   string

	filter filter
	// classes are those that it starts, and dormant the static nested ones that it could, but does not.
	classes []testClass
	dormant []string
}

type testClass struct {
	name    string
	tests   []test
	isSuite bool
	// isForeign marks a class of TestNG, Spock or JUnit 3, whose tests are not listed.
	isForeign bool
}

// survey builds with tests skipped and debug output on. That compiles the tests, and
// shows each execution's settings, whichever parent POM or profile they come from.
func (s *session) survey(ctx context.Context) (*suite, *result.Error) {
	if s.suite != nil {
		return s.suite, nil
	}
	found := suite{sources: s.sources}
	var text scan.Text // the rest of the output may hold secrets
	code := 0
	args := append(s.args.aside("-T", "-q", "--quiet"), "--threads=1", "-X", "-Dmaven.test.skip.exec=true")
	err := s.unseen(ctx, args, func(line string) { found.read(line); keepError(&text, line) }, func(_ []output, exit int) { code = exit })
	if err == nil && code != 0 {
		err = fmt.Errorf("exit code %d", code)
	} else if err == nil && found.executions == nil {
		err = errors.New("it ran neither Surefire nor Failsafe")
	}
	if err != nil {
		return nil, &result.Error{Message: "the build that was to find the tests failed: " + err.Error(), Detail: text.String()}
	}
	found.executions = slices.DeleteFunc(found.executions, func(e *execution) bool {
		return slices.Contains([]string{e.settings["skip"], e.settings["skipTests"], e.settings["skipITs"]}, "true")
	})
	classes := newClasspath(s.modules)
	for _, e := range found.executions {
		e.module = moduleAt(s.modules, e.settings["basedir"])
		e.filter = e.readFilter()
		if i := slices.IndexFunc(e.filter, func(pattern string) bool { return !readable(pattern) }); i >= 0 {
			return nil, &result.Error{Message: "sickbay cannot tell which tests this pattern picks: " + e.filter[i]}
		}
		e.scan(classes)
	}
	s.suite = &found
	return s.suite, nil
}

// moduleAt returns the module that Maven knows by a path, which may have had its links resolved.
func moduleAt(modules []string, dir string) string {
	for _, module := range modules {
		if sameFolder(module, dir) {
			return module
		}
	}
	return dir
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func keepError(text *scan.Text, line string) {
	if strings.Contains(line, "[ERROR] ") {
		text.Add(line + "\n")
	}
}

var configuring = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Configuring mojo (?:execution )?'org\.apache\.maven\.plugins:maven-(\w+)-plugin:([^:]+):([\w-]+)`)
})

// read takes in a line of debug output.
func (s *suite) read(line string) {
	switch {
	case strings.Contains(line, "Configuring mojo "):
		m := configuring().FindStringSubmatch(line)
		for _, p := range plugins {
			if m != nil && m[1] == p.name && m[3] == p.goal {
				s.reading = &execution{plugin: p, version: m[2], settings: map[string]string{}}
				s.executions = append(s.executions, s.reading)
			}
		}
	case strings.HasSuffix(line, "-- end configuration --"):
		s.reading = nil
	case s.reading != nil:
		if before, value, ok := strings.Cut(line, " = "); ok {
			s.reading.settings[before[strings.LastIndexByte(before, ' ')+1:]] = value
		}
	}
}

// own returns the includes or the excludes that the user has set.
func (e *execution) own(name, prefix string) filter {
	f := parseFilter(strings.TrimSuffix(strings.TrimPrefix(e.settings[name], "["), "]"), prefix)
	file, _ := os.ReadFile(e.settings[name+"File"]) // if there is one
	for line := range strings.Lines(string(file)) {
		if !strings.HasPrefix(line, "#") {
			f = append(f, parseFilter(line, prefix)...)
		}
	}
	return f
}

func (e *execution) readFilter() filter {
	if e.settings["test"] != "" {
		return parseFilter(e.settings["test"], "")
	}
	includes, excludes := e.own("includes", ""), e.own("excludes", "!")
	if includes == nil {
		includes = parseFilter(e.includes, "")
	}
	if excludes == nil {
		excludes = filter{"!**/*$*"}
	}
	return slices.Concat(includes, excludes)
}

// scan finds the execution's classes and their tests.
func (e *execution) scan(classes *classpath) {
	home := e.settings["testClassesDirectory"]
	_ = fs.WalkDir(os.DirFS(filepath.Clean(home)), ".", func(path string, _ fs.DirEntry, _ error) error {
		name, isClass := strings.CutSuffix(dotted(path), ".class")
		started := isClass && e.filter.lets(method{class: name})
		if !started && (!isClass || !strings.Contains(name, "$")) {
			return nil
		}
		switch c := classes.load(home, name); {
		case c.abstract, c.has(jupiter + "Nested"):
		case started:
			tests := slices.DeleteFunc(slices.Clone(classes.tests(home, name)), func(t test) bool {
				return !e.filter.lets(method{name, t.name}) && !e.filter.lets(t.method)
			})
			e.classes = append(e.classes, testClass{name: name, tests: tests, isSuite: c.isSuite(), isForeign: classes.isForeign(home, name)})
		case classes.tests(home, name) != nil:
			e.dormant = append(e.dormant, name)
		}
		return nil
	})
}
