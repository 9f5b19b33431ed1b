package maven

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// nonDexFlags returns the flags by which NonDex's plugin makes some runs with one seed after another, and some plain ones.
func nonDexFlags(seed, shuffledRuns, plainRuns int) []string {
	return []string{
		"-DnondexSeed=" + strconv.Itoa(seed),
		"-DnondexRuns=" + strconv.Itoa(shuffledRuns),
		"-DnondexRunsWithoutShuffling=" + strconv.Itoa(plainRuns),
	}
}

// A pluginRun is what a build with NonDex's plugin showed.
type pluginRun struct {
	// shuffled has an attempt of each test for each seed, and plain has those without any.
	shuffled, plain result.Part
	// tookEffect means that some JVM had NonDex in it. None has if Surefire does not fork.
	tookEffect bool
}

// trySeedThroughMaven makes a trial with a seed of NonDex's, and reports whether it could. The plugin starts Surefire in
// its own way, so a failure counts only if the same tests pass there without a seed.
func (s *session) trySeedThroughMaven(ctx context.Context, seed int) (result.Part, bool, error) {
	withPlugin := *s
	withPlugin.args.goals = []string{nonDexGoal}
	run, err := withPlugin.runNonDexPlugin(ctx, slices.Concat(withPlugin.nameFlags(), nonDexFlags(seed, 1, 1)))
	passesPlain := len(run.plain.Results) > 0 && !hasFailure(run.plain.Results)
	return run.shuffled, run.tookEffect && passesPlain, err
}

// runNonDexPlugin runs the plugin's goal with the session's options and some more flags. It leaves no new folder behind.
func (s *session) runNonDexPlugin(ctx context.Context, flags []string) (pluginRun, error) {
	earlierRuns := s.nonDexRunFolders()
	var newFolders []string
	for _, module := range s.modules {
		if _, err := os.Lstat(filepath.Join(module, nonDexFolder)); errors.Is(err, os.ErrNotExist) {
			newFolders = append(newFolders, filepath.Join(module, nonDexFolder))
		}
	}

	var log console
	var run pluginRun
	flags = slices.Concat(flags, trialFlags)
	options := s.args.withoutPropertiesOf(flags).without("-q", "--quiet").quietOptions()
	err := s.runQuietly(ctx, quietRun{
		args: slices.Concat(options, []string{nonDexGoal, "-Djacoco.skip=true"}, flags),
		onLine: func(line string) {
			log.read(line)
			s.print(line)
		},
		onEnd: func(_ []output, exitCode int) {
			runs := s.nonDexRunFolders()
			maps.DeleteFunc(runs, func(folder, _ string) bool { return earlierRuns[folder] != "" })
			run = s.readPluginRun(runs, &log, exitCode)
		},
	})
	for _, folder := range newFolders {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return run, err
}

// nonDexRunFolders returns the folders that the plugin has made for its runs, each with its module.
func (s *session) nonDexRunFolders() map[string]string {
	folders := map[string]string{}
	for _, module := range s.modules {
		entries, _ := os.ReadDir(filepath.Join(module, nonDexFolder)) // There need not be any.
		for _, entry := range entries {
			if entry.IsDir() {
				folders[filepath.Join(module, nonDexFolder, entry.Name())] = module
			}
		}
	}
	return folders
}

func (s *session) readPluginRun(folders map[string]string, log *console, exitCode int) pluginRun {
	var run pluginRun
	var shuffled, plain []output
	for folder, module := range folders {
		reports := findOutputs([]string{folder})
		for i := range reports {
			reports[i].module = module
		}
		if strings.HasPrefix(filepath.Base(folder), "clean_") {
			plain = append(plain, reports...)
		} else {
			shuffled = append(shuffled, reports...)
		}
		// NonDex writes this file as a JVM ends.
		run.tookEffect = run.tookEffect || textOf(folder, "invocations") != ""
	}

	read := func(reports []output) result.Part {
		unit, _ := s.readRun(reports, log, exitCode) // Each kind of run lacks the other's reports, which is no loss.
		return runner.PartOfUnits([]*result.Unit{unit}, exitCode)
	}
	run.shuffled = read(shuffled)
	run.plain = read(plain)
	return run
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
