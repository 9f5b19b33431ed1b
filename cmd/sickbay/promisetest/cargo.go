package promisetest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RustupHome returns the folder of Rust's toolchains, which rustup would not find from a test's own home folder.
func RustupHome() string {
	return cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))
}

var rustAbilities = abilities{chooseTests: true, laterStep: true}

var cargoTest = Runner{
	Name:  "cargo",
	Share: 40,
	Needs: []string{"cargo"},
	can:   rustAbilities,
	name:  rustName,
	write: func(p *Project, l *Layout) {
		writeRust(p, l)
		l.Command = []string{"cargo", "test"}
		l.addIf(p.Style == 1, "-q")
		l.addIf(!p.FailFast, "--no-fail-fast")
		l.addIf(p.SelectsNothing, "nothing")
		l.Command = append(l.Command, "--", "--test-threads=1")
		l.chainLaterStep(p, "cargo")
	},
}

var nextest = Runner{
	Name:  "nextest",
	Share: 40,
	Needs: []string{"cargo", ".tools/bin/cargo-nextest"},
	can:   rustAbilities,
	name:  rustName,
	write: func(p *Project, l *Layout) {
		writeRust(p, l)
		l.Command = []string{"cargo", "nextest", "run", "-j1"}
		l.addIf(!p.FailFast, "--no-fail-fast")
		l.addIf(p.OwnRetries, "--retries=1")
		l.addIf(p.SelectsNothing, "nothing")
		l.chainLaterStep(p, "nextest")
	},
}

var rust = language{
	ifThen: "if %s { %s }",
	conditions: map[Condition]string{
		onCue:        "cued()",
		onCueOnce:    "once(SAYS)",
		withState:    "state().exists()",
		withoutState: "!state().exists()",
	},
	actions: map[Action]string{
		asserts:        `assert!(false, "{}", SAYS);`,
		assertsSoftly:  `assert_eq!(1, 2, "{}", SAYS);`,
		failsSilently:  "std::panic::resume_unwind(Box::new(()));",
		throws:         `panic!("{}", SAYS);`,
		throwsUncaught: `std::thread::spawn(|| panic!("{}", SAYS)).join().unwrap();`,
		hangs:          `panic!("timed out");`, // libtest has no time limit.
		exitsZero:      "std::process::exit(0);",
		exitsNonZero:   "std::process::exit(101);",
		killsItself:    "std::process::abort();",
		makesState:     `std::fs::write(state(), "").unwrap();`,
	},
}

// rustCues keeps a binary's state in a file, since nextest gives each test a process. The file is named for the parent of those.
const rustCues = `#![allow(warnings)]
fn state() -> std::path::PathBuf {
    std::env::temp_dir().join(format!("{}-{}", module_path!(), std::os::unix::process::parent_id()))
}
fn cued() -> bool { std::env::var("CUES").is_ok() }
fn once(name: &str) -> bool { cued() && std::fs::create_dir(std::env::var("CUES").unwrap() + "/" + name).is_ok() }`

// writeRust writes a test binary for each file. Rust has no teardown for a suite, so a last binary stands for that.
func writeRust(p *Project, l *Layout) {
	l.Files["Cargo.toml"] = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[profile.dev]\ndebug = false\n"
	for _, file := range p.Files {
		s := &source{language: rust}
		s.line("%s", rustCues)
		if file.Broken {
			s.line("const BROKEN: u8 = undefined;")
		}
		writeRustModule(s, file, file.Root, nil)
		l.Files["tests/"+file.Name+".rs"] = s.text.String()
	}
	if p.SuiteTeardown != absent {
		l.Files["tests/z.rs"] = fmt.Sprintf("#[test] fn teardown() { assert!(%t) }\n", p.SuiteTeardown == passes)
	}
}

// writeRustModule writes a group's members. They run in the order of their names, in which tests come before groups.
// Rust has no hooks, so a shared one is a test of its own, and each test repeats the others.
func writeRustModule(s *source, file *File, group *Group, outer []*Group) {
	around := append(slices.Clone(outer), group)
	s.hook("#[test] fn before_all() {", "}", group.BeforeAll)
	for _, test := range group.Tests {
		if test.Disabled {
			s.line("#[ignore = %s]", quote(disabledWords))
		}
		s.block("#[test] fn "+rustFunction(file, group, test)+"() {", "}", func() {
			for _, g := range around {
				s.steps(g.BeforeEach)
			}
			s.steps(test.Steps)
			for _, g := range around {
				s.steps(g.AfterEach)
			}
		})
	}
	for _, inner := range group.Groups {
		s.block("mod "+rustModule(file, group, inner)+" {", "}", func() {
			s.line("use super::{cued, once, state};")
			writeRustModule(s, file, inner, around)
		})
	}
	s.hook("#[test] fn z_after_all() {", "}", group.AfterAll)
}

func rustFunction(file *File, group *Group, test *Test) string {
	return "test_" + rustPosition(file, slices.Index(group.Tests, test)) + identifier(test.Title)
}

func rustModule(file *File, outer, group *Group) string {
	return "within_" + rustPosition(file, slices.Index(outer.Groups, group)) + identifier(group.Title)
}

// rustPosition returns what keeps a member in its place, in a file whose tests leave state for later ones.
// Elsewhere it is nothing, so that one name can still be the start of another.
func rustPosition(file *File, index int) string {
	leavesState := func(p Place) bool {
		return slices.ContainsFunc(p.Test.Steps, func(step Step) bool { return step.Does == makesState })
	}
	if !slices.ContainsFunc(file.places(), leavesState) {
		return ""
	}
	return fmt.Sprintf("%02d_", index)
}

func rustName(e Entry) entryName {
	var path []string
	around := e.around()
	for depth, group := range e.Groups {
		path = append(path, rustModule(e.File, around[depth], group))
	}
	last := rustFunction(e.File, e.group(), e.Test)
	return entryName{full: strings.Join(append(path, last), "::"), last: last, scope: "shop::" + e.File.Name}
}
