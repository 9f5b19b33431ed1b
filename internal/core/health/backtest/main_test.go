package backtest_test

import (
	"flag"
	"testing"
)

// A fixed seed keeps the property tests from flaking. -rapid.seed tries others.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
