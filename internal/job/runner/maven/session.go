package maven

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A session is one user's command, and all the runs made for it.
type session struct {
	task task
	// program is the words that start Maven, with any launcher before them.
	program []string
	args    arguments
	// defaults come from MAVEN_ARGS. Their goals are among those of args, so that none is repeated unseen.
	defaults arguments
	// modules are the folders of the command's project and of all its modules. The project's own is the first.
	modules []string
	sources *sources

	// suite is nil until a survey has been made.
	suite  *suite
	choice choice
	// leavesOutITs is set once any of Failsafe's tests are left out.
	leavesOutITs bool

	// firstUnit is the user's own run.
	firstUnit *result.Unit
	// coverageFiles are those that JaCoCo's agent has written, and that have stayed.
	coverageFiles []string
	// earlierRuns holds the results of each run so far of the whole command.
	earlierRuns [][]*result.Result
}

func newSession(t task) *session {
	length := programLength(t.Command[t.Launcher:])
	s := &session{task: t, program: t.Command[:t.Launcher+length], args: parseArguments(t.Command[t.Launcher+length:])}
	// It is Maven's script that reads MAVEN_ARGS, and by the time that java starts, it has done so.
	if startsScript := length == 1; startsScript {
		s.defaults = parseArguments(strings.Fields(t.Env.Get("MAVEN_ARGS")))
		s.args.goals = slices.Concat(s.defaults.goals, s.args.goals)
	}

	s.modules = modulesOf(t.Repo.Abs(cmp.Or(s.args.value("-f"), pomFile)))
	s.sources = newSources(t.Repo, s.modules)
	if t.InScript {
		s.sources.addOtherProjects()
	}
	return s
}

// allOptions returns the text of all that Maven takes options from.
func (s *session) allOptions() string {
	all := slices.Concat(s.task.Command, []string{s.task.Env.Get("MAVEN_ARGS"), s.task.Env.Get("MAVEN_OPTS")})
	for _, dir := range append(s.task.Repo.Upward(), s.modules[0]) {
		all = append(all, textOf(dir, ".mvn", "maven.config"))
	}
	return strings.Join(all, " ")
}

// neverFails reports whether Maven exits 0 even if a goal fails.
func (s *session) neverFails() bool {
	words := strings.Fields(s.allOptions())
	return slices.Contains(words, "-fn") || slices.Contains(words, "--fail-never")
}

// allPOMs returns the text of the modules' POMs.
func (s *session) allPOMs() string {
	var all strings.Builder
	for _, module := range s.modules {
		all.WriteString(textOf(module, pomFile))
	}
	return all.String()
}

// setting returns the value that the command gives a property, or else the first that a POM gives to an element of that name.
func (s *session) setting(name string) string {
	if value := cmp.Or(s.args.property(name), s.defaults.property(name)); value != "" {
		return value
	}
	element := regexp.MustCompile("<" + regexp.QuoteMeta(name) + `>\s*([^<\s]*)`)
	if match := element.FindStringSubmatch(s.allPOMs()); match != nil {
		return match[1]
	}
	return ""
}

// textOf returns the text of a file, given the parts of its path, or "" if it cannot be read.
// It is for files that need not be there, and for those of which Maven will say what is wrong.
func textOf(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return string(text)
}
