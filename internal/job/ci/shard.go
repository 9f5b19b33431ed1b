package ci

import (
	"cmp"
	"strings"

	"sickbay/internal/core/result"
)

// ShardOf returns the shard that a test command's own flags ask for.
func ShardOf(command []string) result.Shard {
	flags := flagValues(command)
	fromShardFlag, _ := result.ParseShard(flags["--shard"]) // Playwright, Jest and Vitest have this flag.
	fromPytestSplit := result.NewShard(parseCount(flags["--group"]), parseCount(flags["--splits"]))
	fromPytestShard := result.NewShard(countFromOne(flags["--shard-id"]), parseCount(flags["--num-shards"]))
	return cmp.Or(fromShardFlag, fromPytestSplit, fromPytestShard)
}

// flagValues returns the value that each word of a command would have as a flag: what follows its "=", or else the next word.
func flagValues(command []string) map[string]string {
	values := map[string]string{}
	for i, word := range command {
		if name, value, joined := strings.Cut(word, "="); joined {
			values[name] = value
		} else if i+1 < len(command) {
			values[name] = command[i+1]
		}
	}
	return values
}
