package maven

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/jvm"
)

const (
	nonDexPlugin = jvm.NonDexGroup + ":nondex-maven-plugin:" + jvm.NonDexVersion
	nonDexGoal   = nonDexPlugin + ":nondex"
	// nonDexFolder is where the plugin writes in each module. It has a folder of reports for each seed.
	nonDexFolder = ".nondex"
)

// nonDexFlags returns the flags by which NonDex's plugin tries a seed, and a few more. The plugin seeds a whole JVM, where a
// trial seeds each test, so one number need not give the same orders. But most such tests fail under half of all seeds.
func nonDexFlags(seed int) []string {
	return []string{"-DnondexSeed=" + strconv.Itoa(seed), "-DnondexRuns=6", "-DnondexRunsWithoutShuffling=0"}
}

// tryNonDexPlugin makes a trial of a command that runs NonDex's plugin. A test has an attempt for each seed.
func (s *session) tryNonDexPlugin(ctx context.Context) (result.Part, error) {
	earlierReports := s.nonDexReports()
	var newFolders []string
	for _, module := range s.modules {
		if _, err := os.Lstat(filepath.Join(module, nonDexFolder)); errors.Is(err, os.ErrNotExist) {
			newFolders = append(newFolders, filepath.Join(module, nonDexFolder))
		}
	}

	var log console
	var part result.Part
	options := s.args.withoutPropertiesOf(trialFlags).without("-q", "--quiet").quietOptions()
	err := s.runQuietly(ctx, quietRun{
		args: slices.Concat(options, []string{nonDexGoal, "-Djacoco.skip=true"}, trialFlags),
		onLine: func(line string) {
			log.read(line)
			s.print(line)
		},
		onEnd: func(_ []output, exitCode int) {
			written := slices.DeleteFunc(s.nonDexReports(), func(report output) bool { return slices.Contains(earlierReports, report) })
			part = runner.PartOfUnits([]*result.Unit{s.readQuietRun(written, &log, exitCode)}, exitCode)
		},
	})
	for _, folder := range newFolders {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return part, err
}

func (s *session) nonDexReports() []output {
	var reports []output
	for _, module := range s.modules {
		for _, file := range findOutputs([]string{filepath.Join(module, nonDexFolder)}) {
			reports = append(reports, output{path: file.path, module: module})
		}
	}
	return reports
}

// fetchNonDex returns NonDex's jars from the user's local repository. If that lacks them, Maven fetches its plugin.
func (s *session) fetchNonDex(ctx context.Context, repository string) (jvm.NonDexJars, error) {
	jarOf := func(artifact string) string {
		group := strings.ReplaceAll(jvm.NonDexGroup, ".", "/")
		return filepath.Join(repository, group, artifact, jvm.NonDexVersion, artifact+"-"+jvm.NonDexVersion+".jar")
	}
	jars := jvm.NonDexJars{Common: jarOf(jvm.NonDexCommon), Instrumentation: jarOf(jvm.NonDexInstrumentation)}
	checkPresent := func() error {
		_, commonErr := os.Stat(jars.Common)
		_, instrumentationErr := os.Stat(jars.Instrumentation)
		return errors.Join(commonErr, instrumentationErr)
	}
	if checkPresent() == nil {
		return jars, nil
	}

	args := append(s.args.without("-pl", "-rf", "-am", "-amd").quietOptions(), "--non-recursive", nonDexPlugin+":help")
	err := s.runQuietly(ctx, quietRun{args: args, onLine: func(string) {}, onEnd: func([]output, int) {}})
	if err != nil {
		return jars, fmt.Errorf("fetching NonDex: %w", err)
	}
	return jars, checkPresent()
}
