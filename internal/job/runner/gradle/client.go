package gradle

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/jvm"
)

var (
	//go:embed sickbay.init.gradle
	hookScript []byte
	//go:embed aside.init.gradle
	asideScript []byte
)

// folderVariable names the folder of one start of the client. A daemon takes on the variables of each client in turn.
// A property would not do, since builds copy those into their tests' inputs, and the configuration cache compares them.
const folderVariable = "SICKBAY_GRADLE"

// A briefing tells the init script what it needs to know without asking.
type briefing struct {
	Root string `json:"root"`
	// Callback holds the words that come before a question.
	Callback []string `json:"callback"`
	// MayMute and MayLeaveOut say whether the questions "judge" and "plan" are worth asking.
	MayMute     bool `json:"mayMute"`
	MayLeaveOut bool `json:"mayLeaveOut"`
	// MustRun means that no earlier outputs may stand for a task, nor its outputs for a later one.
	MustRun bool `json:"mustRun"`
	Aside   bool `json:"aside"`
	// DescribesWorkers asks each task how it would start a JVM.
	DescribesWorkers bool `json:"describesWorkers"`
}

// runClient runs the command by which java starts Gradle's client, with the hook added, and reports what its tasks did.
func runClient(ctx context.Context, spec runner.Spec, asked wishes) (int, error) {
	firstArgument, isClient := firstOwnArgument(spec.Command)
	if !isClient {
		return process.Replace(ctx, spec.Process(spec.Command...))
	}
	armed, err := arming.Read(spec.Scratch)
	if err != nil {
		return 0, err
	}
	// Events with no end say that Gradle died, and so they stand until this process knows better.
	unfinished, err := writeEvents(spec.Scratch, nil)
	if err != nil {
		return 0, err
	}

	c := client{spec: spec, firstArgument: firstArgument, asked: asked}
	c.spec.Env = armed.Disarm(spec.Env)
	ctx, release := process.Interruptible(ctx)
	defer release()
	journals, exitCode, err := c.run(ctx)
	if err != nil {
		return 0, err
	}

	for _, events := range eventsOfBuild(journals, asked, armed.Label(spec.Env), exitCode) {
		if _, err := writeEvents(spec.Scratch, events); err != nil {
			return 0, err
		}
	}
	return exitCode, os.Remove(unfinished)
}

// A client is one start of Gradle's client.
type client struct {
	// spec has the command by which java starts it, and an environment with nothing of sickbay's.
	spec runner.Spec
	// firstArgument is where its own arguments start in that command.
	firstArgument int
	asked         wishes
}

// run does what is asked, without Gradle if it can. It returns the journals of the tasks, and the exit code.
func (c client) run(ctx context.Context) ([]journal, int, error) {
	parts, areDirect := c.directParts()
	if !areDirect {
		return c.runBuild(ctx)
	}
	journals, err := c.tryDirectly(ctx, parts)
	switch {
	case errors.Is(err, jvm.ErrUnfit):
		_, _ = fmt.Fprintln(c.spec.Stderr, "sickbay:", err)
		return c.runBuild(ctx)
	case ctx.Err() != nil:
		return journals, 1, nil //nolint:nilerr // What the trial had shown by then still counts.
	default:
		return journals, 0, err
	}
}

func (c client) runBuild(ctx context.Context) ([]journal, int, error) {
	folder, err := brief(c.spec.Scratch, c.asked)
	if err != nil {
		return nil, 0, err
	}
	flags, err := scriptFlags(folder, c.asked)
	if err != nil {
		return nil, 0, err
	}
	exitCode, err := process.Run(ctx, c.withFlags(folder, flags...))
	if err != nil {
		return nil, 0, err
	}

	journals, err := readJournals(folder)
	if err == nil && exitCode == 0 && c.asked.preparesTrials() {
		err = c.keepTasks(journals)
	}
	return journals, exitCode, err
}

// withFlags returns the client's command, with some flags before its own arguments and a folder for the init scripts.
func (c client) withFlags(folder string, flags ...string) process.Command {
	command := c.spec.Process(slices.Insert(slices.Clone(c.spec.Command), c.firstArgument, flags...)...)
	command.Env = command.Env.With(folderVariable + "=" + folder)
	command.KeepsDaemons = true
	return command
}

// firstOwnArgument returns where the client's own arguments start in a command of java's, after its class or its jar.
func firstOwnArgument(command []string) (position int, found bool) {
	for i, word := range command {
		isClass := word == "org.gradle.wrapper.GradleWrapperMain" || word == "org.gradle.launcher.GradleMain"
		isJar := i > 0 && command[i-1] == "-jar"
		if isClass || isJar {
			return i + 1, isClass || strings.HasPrefix(filepath.Base(word), "gradle-")
		}
	}
	return 0, false
}

// brief makes the folder for one start of the client, with the briefing in it.
func brief(armedFolder string, asked wishes) (folder string, err error) {
	folder, err = os.MkdirTemp(armedFolder, "client-")
	if err != nil {
		return "", err
	}
	words, err := (&arming.Arming{Folder: armedFolder}).Callback(name)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(briefing{
		Root:        asked.repo.Root,
		Callback:    words,
		MayMute:     asked.mayMute(),
		MayLeaveOut: asked.mayLeaveOut(),
		MustRun:     asked.mustRun(),
		Aside:       asked.isAside(),

		DescribesWorkers: asked.preparesTrials(),
	})
	if err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, "briefing.json"), data, 0o600)
}

// scriptFlags returns the flags that load the init scripts. It puts those in the user's cache, or failing that in a folder.
func scriptFlags(folder string, asked wishes) ([]string, error) {
	scripts := [][]byte{hookScript}
	if asked.isAside() {
		scripts = append(scripts, asideScript)
	}

	var flags []string
	for _, script := range scripts {
		path, err := cacheScript(script)
		if err != nil {
			path, err = installScript(folder, script)
		}
		if err != nil {
			return nil, fmt.Errorf("writing Gradle's init script: %w", err)
		}
		flags = append(flags, "--init-script", path)
	}
	return flags, nil
}

// cacheScript gives a script the same path in every run, since another path would discard the configuration cache.
func cacheScript(script []byte) (path string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return installScript(filepath.Join(cache, "sickbay"), script)
}

// installScript returns the path of a script in a folder, where it is named by its hash. Other jobs may be doing the same.
func installScript(folder string, script []byte) (path string, err error) {
	sum := sha256.Sum256(script)
	path = filepath.Join(folder, fmt.Sprintf("sickbay-%x.init.gradle", sum[:8]))
	if present, _ := os.ReadFile(path); slices.Equal(present, script) {
		return path, nil
	}

	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	if err := os.WriteFile(draft, script, 0o600); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}
