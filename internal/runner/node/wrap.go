package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"sickbay/internal/process"

	"al.essio.dev/pkg/shellescape"
)

// wrapper does nothing below a runner whose session has begun.
const wrapper = `#!/bin/sh
preload=%s
[ -n "$SICKBAY_EVENTS" ] || case $NODE_OPTIONS in *"$preload"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS $preload" ;; esac
exec %s "$@"
`

// wrapNode returns a PATH whose node puts the preload back, for a package script that sets NODE_OPTIONS
// itself, as Jest needs for ES modules. Where it cannot, such a script drops the hook, and the run blocks.
func wrapNode(folder, preload string, env process.Env) []string {
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		node, err := exec.LookPath(filepath.Join(dir, "node"))
		if err != nil || !filepath.IsAbs(node) || runtime.GOOS == "windows" {
			continue
		}
		bin, script := filepath.Join(folder, "bin"), fmt.Appendf(nil, wrapper, shellescape.Quote(preload), shellescape.Quote(node))
		if os.Mkdir(bin, 0o700) != nil || os.WriteFile(filepath.Join(bin, "node"), script, 0o700) != nil {
			break
		}
		return []string{"PATH=" + bin + string(os.PathListSeparator) + env.Get("PATH")}
	}
	return nil
}
