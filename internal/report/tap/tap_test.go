package tap_test

import (
	"errors"
	"strings"
	"testing"

	"sickbay/internal/report/reporttest"
	"sickbay/internal/report/scan"
	"sickbay/internal/report/tap"
)

func TestRead(t *testing.T) { reporttest.Golden(t, tap.Read) }

func FuzzRead(f *testing.F) { reporttest.Fuzz(f, tap.Read) }

func TestReadLimitsDepth(t *testing.T) {
	for depth, want := range map[int]error{scan.MaxDepth: nil, scan.MaxDepth + 1: scan.ErrTooDeep} {
		var report strings.Builder
		for indent := range depth {
			report.WriteString(strings.Repeat(" ", indent) + "1..1\n")
		}
		if _, err := tap.Read(strings.NewReader(report.String())); !errors.Is(err, want) {
			t.Errorf("%d levels: got %v, want %v", depth, err, want)
		}
	}
}
