package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// gradleProperties keep a daemon small and quick to start. It also stops by itself, should a test be killed.
const gradleProperties = `org.gradle.jvmargs=-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
org.gradle.daemon.idletimeout=120000
org.gradle.welcome=never
`

// gradlehome gives a script a daemon and caches of its own, and stops that daemon when the script ends.
func gradleHome(ts *testscript.TestScript, _ bool, _ []string) {
	tools := filepath.Join(ts.Getenv("ROOT"), ".tools")
	needs(ts, false, []string{"java"})
	needs(ts, false, []string{filepath.Join(tools, "bin/gradle")})
	needs(ts, false, []string{filepath.Join(tools, "m2/pins")})

	home := ts.MkAbs(".gradle-home")
	ts.Check(os.Mkdir(home, 0o700))
	ts.Check(os.WriteFile(filepath.Join(home, "gradle.properties"), []byte(gradleProperties), 0o600))
	ts.Setenv("GRADLE_USER_HOME", home)
	ts.Setenv("GRADLE_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	ts.Defer(func() { _ = ts.Exec("gradle", "--stop") }) // A daemon that has gone needs no stopping.
}
