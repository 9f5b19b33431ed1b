package choose

import (
	"strings"

	"sickbay/internal/job/runner"
)

// shardFlags returns the flags that all the runners declare. Every command is searched for all of them,
// since it may hand one on to a runner that is not in sight, and a suite that is divided twice loses tests.
func shardFlags() []runner.ShardFlags {
	var all []runner.ShardFlags
	for _, h := range hooks {
		all = append(all, h.ShardFlags...)
	}
	return all
}

// hasShardFlag reports whether a command has a flag by which a runner divides its suite.
func hasShardFlag(command []string) bool {
	for _, flags := range shardFlags() {
		for _, word := range command {
			if name, _, _ := strings.Cut(word, "="); name == flags.Divide {
				return true
			}
		}
	}
	return false
}
