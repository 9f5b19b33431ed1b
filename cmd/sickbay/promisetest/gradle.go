package promisetest

import (
	"fmt"
	"strings"
)

var gradle = Runner{
	Name:  "gradle",
	Share: 20,
	Needs: []string{"java", ".tools/bin/gradle", ".tools/m2/pins"},
	can:   abilities{chooseTests: true, nameAllSets: true, skipAtRunTime: true, skipGroups: true, laterStep: true},
	write: writeGradle,
	name:  mavenName,
}

// gradleBuild takes the number of retries. Cues are no input of a task, so each must always run.
const gradleBuild = `buildscript {
    repositories { maven { url = file('../tools/m2').canonicalFile.toURI() } }
    dependencies { classpath 'org.gradle:test-retry-gradle-plugin:1.6.2' }
}
allprojects {
    apply plugin: 'java'
    apply plugin: org.gradle.testretry.TestRetryPlugin
    apply from: "$rootDir/../pinned/jupiter.gradle"
    test.retry.maxRetries = %d
    test.outputs.upToDateWhen { false }
}
`

// gradleProperties let the projects share a daemon, which stops by itself soon after the last.
const gradleProperties = `org.gradle.jvmargs=-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
org.gradle.daemon.idletimeout=15000
`

func writeGradle(p *Project, l *Layout) {
	l.Links["../pinned"] = "tools/gradle"
	l.Links["../tools"] = ".tools"
	// In the first style each file has a module, and a failure keeps the later modules from being built.
	var folder string
	var settings strings.Builder
	for _, file := range p.Files {
		if p.Style == 0 {
			folder = file.Name + "/"
			fmt.Fprintf(&settings, "include '%s'\n", file.Name)
		}
		writeJavaClass(l, folder, javaClass(file), file)
	}
	if p.SuiteTeardown != absent {
		last := &Group{Tests: []*Test{{Title: "last"}}, AfterAll: stepsOfCheck(p.SuiteTeardown)}
		writeJavaClass(l, folder, "ZTest", &File{Root: last})
	}

	retries := 0
	if p.OwnRetries {
		retries = 1
	}
	l.Files["build.gradle"] = fmt.Sprintf(gradleBuild, retries)
	l.Files["settings.gradle"] = settings.String()
	l.Files["gradle.properties"] = gradleProperties

	l.Command = []string{"gradle", "--offline", "test"}
	l.addIf(p.FailFast, "--fail-fast")
	l.addIf(p.SelectsNothing, "--exclude-task", "test")
	l.chainLaterStep(p, "gradle")
}
