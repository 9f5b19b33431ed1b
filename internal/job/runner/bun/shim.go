package bun

import (
	"embed"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"sickbay/internal/job/runner/arming"
)

//go:embed preloads
var preloads embed.FS

// writePreload copies one of the preloads into a folder, and returns its path.
func writePreload(folder, name string) (string, error) {
	source, err := preloads.ReadFile("preloads/" + name)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "node_modules", name) // Bun counts the coverage of every file outside such a folder.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, source, 0o600)
}

// ArmShim hands over each call of bun that may be "bun test".
//
// A package script finds a Bun from npm before it finds the shim. So on Linux a preload hands those over from within.
func (Runner) ArmShim(a *arming.Arming, handover string) error {
	a.Shim(Name, `case " $* " in *" test "*) `+handover+` "$sickbay_program" "$@" ;; esac`)

	folder := filepath.Join(a.Folder, Name)
	needsQuotes := strings.ContainsAny(folder, " \t\n\"'\\")
	if runtime.GOOS != "linux" || needsQuotes {
		return nil
	}
	preload, err := writePreload(folder, "handover.cjs")
	if err != nil {
		return err
	}
	callback, err := a.Callback(Name)
	if err != nil {
		return err
	}
	flag := "--preload=" + preload
	data, err := json.Marshal(map[string]any{"callback": callback, "flag": flag})
	if err != nil {
		return err
	}
	a.Append("BUN_OPTIONS", flag, " ")
	return os.WriteFile(filepath.Join(filepath.Dir(preload), "handover.json"), data, 0o600)
}
