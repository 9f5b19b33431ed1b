package result_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
)

func TestSign(t *testing.T) {
	for message, want := range map[string]string{
		"\n  connect to 127.0.0.1:8786   failed\nat line 3":                                  "connect to # failed",
		"worker-3f2a at 0xdeadBEEF after 1.5s":                                               "worker-# at # after #",
		"2030-01-07T12:00:00Z: timed out":                                                    "#: timed out",
		"\x1b[31mTimeout\x1b[39m of 5s\r\n":                                                  "Timeout of #",
		"a_test.go:3: try 1\n    a_test.go:3: try 2\n  more\n    a_test.go:9: charged twice": "a_test.go:#: try # | a_test.go:#: charged twice",
		strings.Repeat("é", 300):                                                             strings.Repeat("é", 200),
	} {
		if got := result.Sign(message); string(got) != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
	if got, want := result.Sign("timed out after 3s").ID(), "s1-3b5057975a83"; got != want {
		t.Errorf("a stored ID changed from %s to %s", want, got)
	}
}

func TestOnlyASignatureThatSaysSomethingIsSharedByTests(t *testing.T) {
	for message, shared := range map[string]bool{
		"ConnectionError: redis:6379 refused": true,
		"Test timeout of 30000ms exceeded.":   true,

		"":                                     false,
		"assert 1 == 2":                        false,
		"AssertionError":                       false,
		"AssertionError: expected 1 to be 2":   false,
		"Error: expect(received).toBe(wanted)": false,
	} {
		if s := result.Sign(message); (s.Cause("a") == s.Cause("b")) != shared {
			t.Errorf("%q: shared should be %v", message, shared)
		}
	}
}
