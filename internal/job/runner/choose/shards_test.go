package choose_test

import (
	"strings"
	"testing"

	"sickbay/internal/job/runner/choose"
)

func TestACommandsOwnShard(t *testing.T) {
	for _, c := range []struct {
		command, shard string
		shardsItself   bool
	}{
		{command: "npx jest --shard=2/3", shard: "2/3", shardsItself: true},
		{command: "make test --shard 1/2", shard: "1/2", shardsItself: true},
		{command: "pytest --splits 4 --group 2", shard: "2/4", shardsItself: true},
		{command: "pytest --num-shards=4 --shard-id=0", shard: "1/4", shardsItself: true},
		{command: "pytest --num-shards=4", shardsItself: true},
		{command: "parallel_rspec --only-group 1", shardsItself: true},
		{command: "uv run --group dev pytest"},
	} {
		words := strings.Fields(c.command)
		chosen, err := choose.Choose(t.TempDir(), words, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if shard := choose.ShardOf(words).String(); shard != c.shard || chosen.ShardsItself != c.shardsItself {
			t.Errorf("%s: got the shard %q, and it shards itself: %t", c.command, shard, chosen.ShardsItself)
		}
	}
}
