// Package taskcache keeps what sickbay has changed out of the caches of Turborepo and Nx.
//
// Those keep a task's exit 0 under a hash of its inputs, of which sickbay's rules are no part. A failure that
// was muted would be replayed as a pass after its quarantine has ended, and even for the bare command.
package taskcache

import (
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/nodepath"
)

//go:embed guard.cjs
var guardSource []byte

// ForbidWrites returns the variables under which a command writes to no task cache. It keeps its files in a new folder.
//
// If mayRead is set, Turborepo still replays the passes that it has. Nx cannot read without writing, so it replays none.
// If such a cache is expected, the guard also outlasts a script that replaces NODE_OPTIONS.
func ForbidWrites(folder string, env process.Env, mayRead, expected bool) ([]string, error) {
	reads := "local:,remote:"
	if mayRead {
		reads = allowedReads(env)
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, "reads"), []byte(reads), 0o600); err != nil {
		return nil, err
	}
	guard := filepath.Join(folder, "guard.cjs")
	if err := os.WriteFile(guard, guardSource, 0o600); err != nil {
		return nil, err
	}
	preload := "--require " + strconv.Quote(filepath.ToSlash(guard))
	variables := []string{
		"NX_SKIP_NX_CACHE=true",
		"TURBO_CACHE=" + reads,
		"NODE_OPTIONS=" + strings.TrimSpace(env.Get("NODE_OPTIONS")+" "+preload),
	}
	if expected {
		variables = append(variables, nodepath.Wrap(folder, preload, env)...)
	}

	// Each of these would override TURBO_CACHE, or clash with it.
	for _, name := range []string{"TURBO_FORCE", "TURBO_REMOTE_ONLY", "TURBO_REMOTE_CACHE_READ_ONLY"} {
		if env.Get(name) != "" {
			variables = append(variables, name+"=")
		}
	}
	return variables, nil
}
