package hook

import (
	"flag"
	"os"
	"testing"
)

// A fixed seed keeps the property tests from flaking. -rapid.seed=N picks another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}
