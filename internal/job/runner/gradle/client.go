package gradle

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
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
	folder, err := brief(spec.Scratch, asked)
	if err != nil {
		return 0, err
	}
	flags, err := scriptFlags(folder, asked)
	if err != nil {
		return 0, err
	}
	// Events with no end say that Gradle died, and so they stand until this process knows better.
	unfinished, err := writeEvents(spec.Scratch, nil)
	if err != nil {
		return 0, err
	}

	client := spec.Process(slices.Insert(slices.Clone(spec.Command), firstArgument, flags...)...)
	client.Env = armed.Disarm(spec.Env).With(folderVariable + "=" + folder)
	client.KeepsDaemons = true
	ctx, release := process.Interruptible(ctx)
	defer release()
	exitCode, err := process.Run(ctx, client)
	if err != nil {
		return 0, err
	}

	journals, err := readJournals(folder)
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
