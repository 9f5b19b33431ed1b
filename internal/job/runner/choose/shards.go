package choose

import (
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/cargo"
)

// shardFlags returns the flags that all the runners declare. Every command is searched for all of them,
// since it may hand one on to a runner that is not in sight, and a suite that is divided twice loses tests.
func shardFlags() []runner.ShardFlags {
	all := slices.Clone(cargo.ShardFlags)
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

// ShardOf returns the shard that a test command's own flags ask for, or the whole if they do not say.
func ShardOf(command []string) result.Shard {
	values := map[string]string{}
	for i, word := range command {
		if name, value, joined := strings.Cut(word, "="); joined {
			values[name] = value
		} else if i+1 < len(command) {
			values[name] = command[i+1]
		}
	}
	for _, flags := range shardFlags() {
		if shard := readShard(flags, values); shard.Count > 0 {
			return shard
		}
	}
	return result.Shard{}
}

// readShard returns the shard that one runner's flags name, given the value of each flag of a command.
func readShard(flags runner.ShardFlags, values map[string]string) result.Shard {
	if flags.Fraction {
		value := values[flags.Divide]
		fraction := value[strings.LastIndex(value, ":")+1:]
		shard, _ := result.ParseShard(fraction) // The runner will say what is wrong with it.
		return shard
	}
	count, countErr := strconv.Atoi(values[flags.Divide])
	index, indexErr := strconv.Atoi(values[flags.Index])
	if flags.Index == "" || countErr != nil || indexErr != nil {
		return result.Shard{}
	}
	if flags.FromZero {
		index++
	}
	return result.NewShard(index, count)
}
