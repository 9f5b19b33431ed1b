package gotest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/core/result"
)

func TestASubtestThatDiedIsLeftOutOnlyExactly(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	root := strings.TrimSpace(string(out))
	subtest := result.Test{Scope: "shop", Path: []string{"TestRoutes", "users"}, Style: result.StyleGo}
	for _, c := range []struct {
		name, moduleCache, flags string
		died, mayLeaveOut        bool
	}{
		{name: "an installed toolchain", died: true, mayLeaveOut: true},
		{name: "a downloaded one", moduleCache: filepath.Dir(root), died: true},
		{name: "coverage of the testing package", flags: "-coverpkg=./...,all", died: true},
		{name: "a subtest that only failed", moduleCache: filepath.Dir(root), mayLeaveOut: true},
	} {
		s := &session{args: parseArguments(strings.Fields(c.flags)), crashed: map[string]bool{"shop": c.died}}
		s.env.GOROOT, s.env.GOMODCACHE = root, c.moduleCache
		if obstacle := s.obstacleToLeavingOut(t.Context(), []result.Test{subtest}); (obstacle == nil) != c.mayLeaveOut {
			t.Errorf("%s: the obstacle is %v", c.name, obstacle)
		}
	}
}
