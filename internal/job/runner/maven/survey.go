package maven

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// skipExecution has Surefire and Failsafe run no tests, which are still compiled.
const (
	skipExecutionProperty = "maven.test.skip.exec"
	skipExecution         = "-D" + skipExecutionProperty + "=true"
)

// endAtOnce is an option by which a JVM ends before it runs anything.
const endAtOnce = "-version"

// surveyArgs returns the arguments of a build that runs no test.
func (s *session) surveyArgs() []string {
	args := append(s.args.without("-T", "-q", "--quiet").partialBuild(), "--threads=1", "-X", skipExecution)
	// Surefire 2.5 lets a POM's skipTests overrule skipExecution. It then forks, and the fork must not get to the tests.
	if strings.Contains(s.allPOMs(), "<skipTests>") && s.setting(spyProperty) == "" {
		args = append(args, "-D"+spyProperty+"="+endAtOnce)
	}
	return args
}

// survey returns what the command would run. Only the first call that succeeds starts Maven.
func (s *session) survey(ctx context.Context) (*suite, *result.Error) {
	if s.suite != nil {
		return s.suite, nil
	}
	executions, trouble := s.findExecutions(ctx)
	if trouble != nil {
		return nil, trouble
	}
	executions = slices.DeleteFunc(executions, (*execution).isSkipped)

	classes := newClasspath(s.modules)
	for _, e := range executions {
		e.module = moduleAt(s.modules, e.settings["basedir"])
		e.filter = e.readFilter()
		for _, pattern := range e.filter {
			if !isReadable(pattern) {
				return nil, &result.Error{Message: "sickbay cannot tell which tests this pattern picks: " + pattern}
			}
		}
		e.findClasses(classes)
	}
	s.suite = &suite{executions: executions, sources: s.sources}
	return s.suite, nil
}

// findExecutions builds with tests skipped and debug output on. That compiles the tests, and shows each execution's
// settings, whichever parent POM or profile they come from. One thread keeps the modules' output from being mixed.
func (s *session) findExecutions(ctx context.Context) ([]*execution, *result.Error) {
	var debug debugReader
	var errorLines scan.Text // Only these are shown, since the rest of the output may hold secrets.
	exitCode := 0
	failure := func(cause error) *result.Error {
		message := "the build that was to find the tests failed: " + cause.Error()
		return &result.Error{Message: message, Detail: errorLines.String()}
	}

	err := s.runQuietly(ctx, quietRun{
		args: s.surveyArgs(),
		onLine: func(line string) {
			debug.read(line)
			keepIfError(&errorLines, line)
		},
		onEnd: func(_ []output, code int) { exitCode = code },
	})
	switch {
	case err != nil:
		return nil, failure(err)
	case exitCode != 0:
		return nil, failure(fmt.Errorf("exit code %d", exitCode))
	case len(debug.executions) == 0 && !s.task.InScript: // A script may build a parent POM by itself.
		return nil, failure(errors.New("it ran neither Surefire nor Failsafe"))
	default:
		return debug.executions, nil
	}
}

// A debugReader finds the executions of Surefire and Failsafe in Maven's debug output.
// That has a heading for each goal, then a line such as "(s) name = value" for each setting, and then a closing line.
type debugReader struct {
	executions []*execution
	// current is the execution whose settings are being listed, if there is one.
	current *execution
	// hasService means that a goal has started something, and that none has stopped it yet.
	hasService bool
}

// serviceHeading captures the word of a goal that starts or stops something, as in docker:start.
var serviceHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Configuring mojo (?:execution )?'(?:[^:']+:){3}[\w-]*?\b(start|up|stop|down|shutdown)\b`)
})

// goalHeading captures the name of one of Maven's own plugins, its version and its goal.
var goalHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Configuring mojo (?:execution )?'org\.apache\.maven\.plugins:maven-(\w+)-plugin:([^:]+):([\w-]+)`)
})

// read takes in a line of debug output.
func (d *debugReader) read(line string) {
	switch {
	case strings.Contains(line, "Configuring mojo "):
		d.readHeading(line)
	case strings.HasSuffix(line, "-- end configuration --"):
		d.current = nil
	case d.current != nil:
		if label, value, isSetting := strings.Cut(line, " = "); isSetting {
			d.current.settings[afterLast(label, " ")] = value
		}
	}
}

// readHeading starts an execution, if the heading is that of a goal which runs tests.
func (d *debugReader) readHeading(line string) {
	if match := serviceHeading().FindStringSubmatch(line); match != nil {
		d.hasService = match[1] == "start" || match[1] == "up"
	}
	match := goalHeading().FindStringSubmatch(line)
	if match == nil {
		return
	}
	for _, p := range plugins {
		if match[1] == p.name && match[3] == p.goal {
			d.current = &execution{plugin: p, version: match[2], settings: map[string]string{}, followsService: d.hasService}
			d.executions = append(d.executions, d.current)
		}
	}
}
