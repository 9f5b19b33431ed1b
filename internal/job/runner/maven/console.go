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

// A lineWriter hands on each whole line that is written to it, without its colours. It cuts a very long line short.
type lineWriter struct {
	each    func(line string)
	partial []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(w.partial) < scan.MaxText {
			w.partial = append(w.partial, piece...)
		}
		if endsLine := piece[len(piece)-1] == '\n'; endsLine {
			w.each(strings.TrimSpace(result.Plain(string(w.partial))))
			w.partial = w.partial[:0]
		}
	}
	return len(p), nil
}

// A console gathers what Maven says only in its output. A dead fork or a failed
// plugin leaves no report, and has the exit code of a failed test.
type console struct {
	// crash holds the words by which Maven last said that a fork had died.
	crash    string
	failures []*goalFailure
	// flakesFail is set if failOnFlakeCount was reached.
	flakesFail bool
	// ranTests is set once Surefire or Failsafe has counted any.
	ranTests bool
	// failedReportDirs are the folders of reports that they named for failed tests, even if the build was to ignore those.
	failedReportDirs []string

	// module is the one that is being built.
	module string
	// seeds holds the seed that shuffled each module's classes, and firstSeed is the first that was seen.
	seeds     map[string]string
	firstSeed string
}

// A goalFailure is one of the failures that Maven lists at the end of a build.
type goalFailure struct {
	goal, module, message string
	// ofTests means that it is Surefire's or Failsafe's way to say that tests failed.
	ofTests bool
}

var (
	goalFailedLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`Failed to execute goal (?:(\S+) \(.*?\) )?on project ([^:\s]+): ?(.*)`)
	})
	reportDirLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:See|Please refer to) (.+) for the individual test results`)
	})
	logLevel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[(INFO|WARNING|WARN|ERROR|DEBUG)\] `)
	})
	crashMessages = []string{
		"The forked VM terminated without properly saying goodbye",
		"There was an error in the forked process",
		"There was a timeout in the fork",
		"There was a timeout or other error in the fork",
	}
)

// isRelayed reports whether a line is another build's, which a plugin such as the invoker passes on at the level INFO.
// Such a line has a second level of its own, or tells of a crash, which this build would do at the level ERROR.
func isRelayed(line string) bool {
	const info = "[INFO] "
	if !strings.Contains(line, info) {
		return false
	}
	levels := logLevel().FindAllString(line, 2)
	return levels[0] == info && (len(levels) > 1 || crashMessageIn(line) != "")
}

// crashMessageIn returns the words by which a line says that a fork died, or "" if it does not.
func crashMessageIn(line string) string {
	for _, message := range crashMessages {
		if strings.Contains(line, message) {
			return message
		}
	}
	return ""
}

// read takes in one line of Maven's output.
func (c *console) read(line string) {
	if isRelayed(line) {
		return
	}
	has := func(text string) bool { return strings.Contains(line, text) }

	if message := crashMessageIn(line); message != "" {
		c.crash = message
	}
	if has("Tests run: ") && !has("Tests run: 0,") {
		c.ranTests = true
	}
	if has("and failOnFlakeCount is set to") {
		c.flakesFail = true
	}

	switch {
	case strings.HasSuffix(line, " BUILD SUCCESS"), strings.HasSuffix(line, " BUILD FAILURE"):
		// Maven lists its own failures after this, so those so far were of a build that a test ran.
		c.failures = nil
	case has("Failed to execute goal ") && has("ERROR"):
		c.readGoalFailure(line)
	case has(" for the individual test results"):
		c.readReportDir(line)
	case strings.HasSuffix(line, " ---") && has(" @ "):
		c.readHeading(line)
	case has("To reproduce ordering use flag -D"):
		c.readSeed(line)
	}
}

// readGoalFailure takes in a line such as "Failed to execute goal GOAL (ID) on project MODULE: MESSAGE".
func (c *console) readGoalFailure(line string) {
	if match := goalFailedLine().FindStringSubmatch(line); match != nil {
		c.failures = append(c.failures, &goalFailure{goal: match[1], module: match[2], message: match[3]})
	}
}

// readReportDir takes in the line that says where the reports of failed tests are.
// If it follows the failure of a goal, it shows that the goal failed for its tests.
func (c *console) readReportDir(line string) {
	match := reportDirLine().FindStringSubmatch(line)
	if match == nil {
		return
	}
	c.failedReportDirs = append(c.failedReportDirs, match[1])
	if len(c.failures) > 0 {
		c.failures[len(c.failures)-1].ofTests = true
	}
}

// readHeading takes in the line with which a goal starts: "--- GOAL (ID) @ MODULE ---".
func (c *console) readHeading(line string) {
	const beforeModule = " @ "
	start := strings.LastIndex(line, beforeModule) + len(beforeModule)
	c.module = strings.TrimSuffix(line[start:], " ---")
}

// readSeed takes in the line that ends with the seed of the current module's shuffle.
func (c *console) readSeed(line string) {
	if c.seeds == nil {
		c.seeds = map[string]string{}
	}
	seed := afterLast(line, "=")
	c.seeds[c.module] = seed
	c.firstSeed = cmp.Or(c.firstSeed, seed)
}

// errors returns all that failed besides tests.
func (c *console) errors() []result.Error {
	var all []result.Error
	if c.crash != "" {
		all = append(all, result.Error{Message: "a JVM that ran tests ended early, so some have no result", Detail: c.crash})
	}
	for _, failure := range c.failures {
		if !failure.ofTests {
			message := cmp.Or(failure.goal, "the build") + " failed"
			all = append(all, result.Error{Scope: failure.module, Message: message, Detail: failure.message})
		}
	}
	return all
}

// seed returns the seed of the first module to fail, or else the first of all. Each module draws its own.
func (c *console) seed() string {
	if len(c.failures) > 0 {
		return cmp.Or(c.seeds[c.failures[0].module], c.firstSeed)
	}
	return c.firstSeed
}
