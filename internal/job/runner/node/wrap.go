package node

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/nodepath"
)

// load returns the variables that make every Node process preload the hook in folder.
// It returns none if the hook cannot be set up, and the run then counts as unrecorded.
func load(folder string, env process.Env) []string {
	if err := writeMarkers(folder, env); err != nil {
		return nil
	}
	preload := "--require " + strconv.Quote(filepath.ToSlash(filepath.Join(folder, "preload.cjs")))
	options := "NODE_OPTIONS=" + strings.TrimSpace(env.Get("NODE_OPTIONS")+" "+preload)
	return append(nodepath.Wrap(folder, preload, env), options)
}

// markers are the variables that runners set for their tests. A process in which one has changed was started by a test.
var markers = []string{"JEST_WORKER_ID", "VITEST_WORKER_ID", "TEST_WORKER_INDEX", "NODE_TEST_CONTEXT", "PYTEST_CURRENT_TEST"}

// writeMarkers tells the hook what each marker was before the command started.
func writeMarkers(folder string, env process.Env) error {
	values := map[string]string{}
	for _, name := range markers {
		values[name] = env.Get(name)
	}
	data, err := json.Marshal(values)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "markers.json"), data, 0o600)
}
