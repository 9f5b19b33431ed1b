//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A suite is how to write 10 files of 20 green tests for a runner. In each text, %d is the number of the file or the test.
type suite struct {
	runner, command, setUp string
	file, head, test, foot string
	quarantined            string
}

const nodeProject = `echo '{}' > package.json; ln -s "$ROOT/.tools/node/node_modules" .; echo node_modules > .gitignore`

const rustProject = `printf '[package]\nname = "shop"\nversion = "0.1.0"\n' > Cargo.toml; echo target > .gitignore
mkdir src; touch src/lib.rs; cargo generate-lockfile`

// gradleProject has a daemon that soon stops by itself.
const gradleProject = `touch settings.gradle; printf 'build\n.gradle\n' > .gitignore
echo org.gradle.daemon.idletimeout=15000 > gradle.properties
echo "apply plugin: 'java'; apply from: '$ROOT/tools/gradle/jupiter.gradle'" > build.gradle`

var suites = []suite{
	{"go", "go test -count=1 ./...", "printf 'module shop\ngo 1.26\n' > go.mod", "p%d/a_test.go", "package p%d\nimport \"testing\"\n", "func TestN%d(*testing.T) {}\n", "", "TestN7"},
	{
		"make", "make -s", `printf 'module shop\ngo 1.26\n' > go.mod; printf 'test:\n\tgo test -count=1 ./...\n' > Makefile`,
		"p%d/a_test.go", "package p%d\nimport \"testing\"\n", "func TestN%d(*testing.T) {}\n", "", "TestN7",
	},
	{"pytest", "pytest -q", "touch pytest.ini", "test_%d.py", "# %d\n", "def test_n%d(): pass\n", "", "test_n7"},
	{"unittest", "python -m unittest -q", "true", "test_%d.py", "import unittest\nclass N%d(unittest.TestCase):\n", " def test_n%d(self): pass\n", "", "test_n7"},
	{"jest", "npx jest", nodeProject, "%d.test.js", "// %d\n", "test('n%d', () => {});\n", "", "n7"},
	{"vitest", "npx vitest run", nodeProject, "%d.test.mjs", "import { test } from 'vitest'; // %d\n", "test('n%d', () => {});\n", "", "n7"},
	{"mocha", "npx mocha", nodeProject, "test/%d.js", "// %d\n", "it('n%d', () => {});\n", "", "n7"},
	{"playwright", "npx playwright test", nodeProject, "%d.spec.js", "const { test } = require('@playwright/test'); // %d\n", "test('n%d', () => {});\n", "", "n7"},
	{"node-test", "node --test", nodeProject, "%d.test.js", "const { test } = require('node:test'); // %d\n", "test('n%d', () => {});\n", "", "n7"},
	{
		"minitest", "rake test", `echo 'require "rake/testtask"; Rake::TestTask.new' > Rakefile`, "test/test_%d.rb",
		"require 'minitest/autorun'\nclass N%dTest < Minitest::Test\n", "def test_n%d; end\n", "end\n", "test_n7",
	},
	{"bun", "node_modules/.bin/bun test", nodeProject, "%d.test.js", "// %d\n", "test('n%d', () => {});\n", "", "n7"},
	{"rspec", "rspec", "touch .rspec", "spec/%d_spec.rb", "RSpec.describe 'group %d' do\n", "it('n%d') {}\n", "end\n", "n7"},
	{"cargo", "cargo test", rustProject, "tests/t%d.rs", "// %d\n", "#[test] fn n%d() {}\n", "", "n7"},
	{"nextest", "cargo nextest run", rustProject, "tests/t%d.rs", "// %d\n", "#[test] fn n%d() {}\n", "", "n7"},
	{
		"maven", "mvn -o -q test -pl jupiter", `cp -R "$ROOT/tools/maven/." .; echo target > .gitignore`, "jupiter/src/test/java/N%dTest.java",
		"class N%dTest {\n", "@org.junit.jupiter.api.Test void n%d() {}\n", "}\n", "n7",
	},
	{
		"gradle", "gradle --offline --quiet test --rerun", gradleProject, "src/test/java/N%dTest.java",
		"class N%dTest {\n", "@org.junit.jupiter.api.Test void n%d() {}\n", "}\n", "n7",
	},
}

// BenchmarkOverhead times a green run under sickbay, recording included, turn about with
// the bare runner. One of its tests is quarantined. docs/reference/running.md has the figures.
func BenchmarkOverhead(b *testing.B) {
	binary := build(b)
	root, _ := filepath.Abs("../..")
	b.Setenv("ROOT", root)
	b.Setenv("MAVEN_OPTS", "-Dmaven.repo.local="+root+"/.tools/m2")
	b.Setenv("PATH", root+"/.tools/venv/bin:"+root+"/.tools/nodejs/bin:"+root+"/.tools/bin:"+os.Getenv("PATH"))
	for _, s := range suites {
		b.Run(s.runner, func(b *testing.B) {
			dir, bare := s.write(b), strings.Fields(s.command)
			wrapped := append([]string{binary, "run", "--"}, bare...)
			measure(b, dir, wrapped...) // which fills the runner's caches
			var without, added []time.Duration
			for b.Loop() {
				alone, _ := measure(b, dir, bare...)
				took, _ := measure(b, dir, wrapped...)
				without, added = append(without, alone), append(added, took-alone)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(without), "bare-ms")
			b.ReportMetric(median(added), "added-ms")
		})
	}
}

func (s suite) write(b *testing.B) (dir string) {
	b.Helper()
	dir = b.TempDir()
	files := map[string]string{
		"test-quarantine.json": fmt.Sprintf(`{"entries": [{"test": %q, "owner": "o", "issue": "i", "reason": "r", "expiresOn": "2999-01-01"}]}`, s.quarantined),
	}
	for file := range 10 {
		var text strings.Builder
		fmt.Fprintf(&text, s.head, file)
		for test := range 20 {
			fmt.Fprintf(&text, s.test, file*20+test)
		}
		files[fmt.Sprintf(s.file, file)] = text.String() + s.foot
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			b.Fatal("cannot write", name)
		}
	}
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", s.setUp+"; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm first")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return dir
}
