package jvm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sickbay/internal/job/runner"
)

// NonDex changes the JDK's own classes, so that each shuffles whatever its specification gives in no certain order.
const (
	NonDexGroup   = "edu.illinois"
	NonDexVersion = "2.2.1"
	// NonDexCommon and NonDexInstrumentation are the artifacts that a trial needs.
	NonDexCommon          = "nondex-common"
	NonDexInstrumentation = "nondex-instrumentation"
)

// NonDexJars are the paths of NonDex's artifacts.
type NonDexJars struct{ Common, Instrumentation string }

// A NonDexSource gets NonDex through the user's build tool.
type NonDexSource func(ctx context.Context) (NonDexJars, error)

// nonDexOptions returns the options by which the fork's JVM loads NonDex, once it is known that it starts with them.
func (f Fork) nonDexOptions(ctx context.Context, spec runner.Spec, source NonDexSource) ([]string, error) {
	shelf := NewShelf(spec.Lasting, "nondex", f.Home)
	return Once(ctx, shelf, func() ([]string, error) {
		jars, err := source(ctx)
		if err != nil {
			return nil, err
		}
		changedClasses := shelf.Path("jdk.jar")
		change := []string{"-cp", joinPath(jars.Instrumentation, jars.Common), "edu.illinois.nondex.instr.Main", changedClasses}
		if err := runTool(ctx, spec, slices.Concat([]string{f.java()}, quickStart, change)...); err != nil {
			return nil, err
		}

		options := f.patchOptions(joinPath(changedClasses, jars.Common))
		probe := slices.Concat([]string{f.java()}, options, nonDexSettings(1, shelf.Path("probe")), []string{"-version"})
		return options, runTool(ctx, spec, probe...)
	})
}

// patchOptions returns the options that put some jars in the place of the JDK's own classes.
func (f Fork) patchOptions(jars string) []string {
	_, err := os.Stat(filepath.Join(f.Home, "lib", "rt.jar"))
	if isJava8 := err == nil; isJava8 {
		return []string{"-Xbootclasspath/p:" + jars}
	}
	return []string{
		"--patch-module=java.base=" + jars,
		"--add-opens=java.base/edu.illinois.nondex.common=ALL-UNNAMED",
		"--add-exports=java.base/edu.illinois.nondex.shuffling=ALL-UNNAMED",
	}
}

// nonDexSettings returns the options that give NonDex its first seed, and a folder for the logs that it always writes.
func nonDexSettings(seed int, folder string) []string {
	return []string{"-DnondexSeed=" + strconv.Itoa(seed), "-DnondexDir=" + folder}
}

func (f Fork) java() string { return filepath.Join(f.Home, "bin", "java") }
