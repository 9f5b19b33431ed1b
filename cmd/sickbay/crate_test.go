package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// crate makes the script's folder a Rust package, whose tests fail on cue.
func crate(ts *testscript.TestScript, _ bool, _ []string) {
	needs(ts, false, []string{"cargo"})
	project, err := txtar.ParseFile(filepath.Join(ts.Getenv("ROOT"), "cmd/sickbay/testdata/cargo.txtar"))
	ts.Check(err)
	files, err := txtar.FS(project)
	ts.Check(err)
	ts.Check(os.CopyFS(ts.MkAbs("."), files))
}
