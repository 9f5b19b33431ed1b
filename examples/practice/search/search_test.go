package search

import (
	"os"
	"testing"
)

// TestFindsHats fails on cue, so that a guide can show a flake and a real break when it needs one.
func TestFindsHats(t *testing.T) {
	// A file named "hiccup" makes the test fail once.
	if err := os.Remove("hiccup"); err == nil {
		t.Fatal("the index timed out")
	}

	// The variable BROKEN makes the test fail every time, and in another way.
	if os.Getenv("BROKEN") != "" {
		t.Fatal("found no hats")
	}
}

func TestFindsNothing(t *testing.T) {}
