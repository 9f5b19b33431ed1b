package maven

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// lines is a writer that hands on each whole line, without its colours.
type lines struct {
	each    func(line string)
	partial []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(l.partial) < scan.MaxText {
			l.partial = append(l.partial, piece...)
		}
		if piece[len(piece)-1] != '\n' {
			break
		}
		l.each(strings.TrimSpace(result.Plain(string(l.partial))))
		l.partial = l.partial[:0]
	}
	return len(p), nil
}

// A console gathers what Maven says only in its output. A dead fork or a failed
// plugin leaves no report, and has the exit code of a failed test.
type console struct {
	crash    string
	failures []*goalFailure
	// flakesFail is set if failOnFlakeCount was reached.
	flakesFail bool
	// ranTests is set once Surefire or Failsafe has counted any.
	ranTests bool
	// failedIn holds the folders of reports that they named for failed tests, even if the build was to ignore those.
	failedIn []string
	module   string
	seeds    map[string]string // by module; the first is under "" too
}

type goalFailure struct {
	goal, module, message string
	// ofTests means that it is Surefire's or Failsafe's way to say that tests failed.
	ofTests bool
}

var (
	goalFailed = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`Failed to execute goal (?:(\S+) \(.*?\) )?on project ([^:\s]+): ?(.*)`)
	})
	resultsNamed = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:See|Please refer to) (.+) for the individual test results`)
	})
	level   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(INFO|WARNING|WARN|ERROR|DEBUG)\] `) })
	crashes = []string{
		"The forked VM terminated without properly saying goodbye", "There was an error in the forked process",
		"There was a timeout in the fork", "There was a timeout or other error in the fork",
	}
)

// isRelayed reports whether a line is another build's, which a plugin such as the invoker passes on.
func isRelayed(line string) bool {
	if !strings.Contains(line, "[INFO] ") {
		return false
	}
	levels := level().FindAllString(line, 2)
	return levels[0] == "[INFO] " && (len(levels) > 1 || reportsCrash(line) != "")
}

// reportsCrash returns the words by which a line says that a fork died, if it does.
func reportsCrash(line string) string {
	for _, words := range crashes {
		if strings.Contains(line, words) {
			return words
		}
	}
	return ""
}

func (c *console) read(line string) {
	if isRelayed(line) {
		return
	}
	has := func(text string) bool { return strings.Contains(line, text) }
	c.crash = cmp.Or(reportsCrash(line), c.crash)
	c.ranTests = c.ranTests || has("Tests run: ") && !has("Tests run: 0,")
	c.flakesFail = c.flakesFail || has("and failOnFlakeCount is set to")
	switch {
	case strings.HasSuffix(line, " BUILD SUCCESS"), strings.HasSuffix(line, " BUILD FAILURE"):
		c.failures = nil // Maven lists its own after this, so these were of a build that a test ran
	case has("Failed to execute goal ") && has("ERROR"):
		if m := goalFailed().FindStringSubmatch(line); m != nil {
			c.failures = append(c.failures, &goalFailure{goal: m[1], module: m[2], message: m[3]})
		}
	case has(" for the individual test results"):
		c.readFolder(line)
	case strings.HasSuffix(line, " ---") && has(" @ "):
		c.module = strings.TrimSuffix(line[strings.LastIndex(line, " @ ")+len(" @ "):], " ---")
	case has("To reproduce ordering use flag -D"):
		if c.seeds == nil {
			c.seeds = map[string]string{}
		}
		seed := line[strings.LastIndexByte(line, '=')+1:]
		c.seeds[c.module], c.seeds[""] = seed, cmp.Or(c.seeds[""], seed)
	}
}

// readFolder takes in the line that says where the reports of failed tests are.
func (c *console) readFolder(line string) {
	m := resultsNamed().FindStringSubmatch(line)
	if m == nil {
		return
	}
	c.failedIn = append(c.failedIn, m[1])
	if len(c.failures) > 0 {
		c.failures[len(c.failures)-1].ofTests = true
	}
}

// errors returns all that failed besides tests.
func (c *console) errors() (errors []result.Error) {
	if c.crash != "" {
		errors = append(errors, result.Error{Message: "a JVM that ran tests ended early, so some have no result", Detail: c.crash})
	}
	for _, f := range c.failures {
		if !f.ofTests {
			errors = append(errors, result.Error{Scope: f.module, Message: cmp.Or(f.goal, "the build") + " failed", Detail: f.message})
		}
	}
	return errors
}

// seed returns that of the first module to fail, or else the first. Each module draws its own.
func (c *console) seed() string {
	if len(c.failures) > 0 {
		return cmp.Or(c.seeds[c.failures[0].module], c.seeds[""])
	}
	return c.seeds[""]
}
