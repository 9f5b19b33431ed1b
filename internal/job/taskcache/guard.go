// Package taskcache keeps what sickbay has changed out of the caches of Turborepo and Nx.
//
// Those keep a task's exit 0 under a hash of its inputs, of which sickbay's rules are no part. A failure that
// was muted would be replayed as a pass after its quarantine has ended, and even for the bare command.
package taskcache

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"

	"sickbay/internal/job/runner/arming"
)

//go:embed guard.cjs
var guardSource []byte

// ForbidWrites arms a command so that it writes to no task cache.
//
// If mayRead is set, Turborepo still replays the passes that it has. Nx cannot read without writing, so it replays none.
func ForbidWrites(a *arming.Arming, mayRead bool) error {
	reads := "local:,remote:"
	if mayRead {
		reads = allowedReads(a.Env)
	}
	folder := filepath.Join(a.Folder, "taskcache", "node_modules") // Node's own coverage counts every file outside such a folder.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	settings, err := json.Marshal(map[string]string{"reads": reads, "outerTask": a.Env.Get("TURBO_HASH")})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "settings.json"), settings, 0o600); err != nil {
		return err
	}
	guard := filepath.Join(folder, "guard.cjs")
	if err := os.WriteFile(guard, guardSource, 0o600); err != nil {
		return err
	}

	a.PreloadInNode(guard)
	a.Set("NX_SKIP_NX_CACHE", "true")
	a.Set("TURBO_CACHE", reads)
	// Each of these would override TURBO_CACHE, or clash with it.
	for _, name := range []string{"TURBO_FORCE", "TURBO_REMOTE_ONLY", "TURBO_REMOTE_CACHE_READ_ONLY"} {
		if a.Env.Get(name) != "" {
			a.Set(name, "")
		}
	}
	return nil
}
