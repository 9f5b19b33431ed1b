package stats_test

import (
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/stats"
)

func TestMedian(t *testing.T) {
	tests := []struct {
		name   string
		values []float64
		want   float64
	}{
		{name: "no values", want: 0},
		{name: "one value", values: []float64{7}, want: 7},
		{name: "an odd number, out of order", values: []float64{900, 1, 5}, want: 5},
		{name: "an even number", values: []float64{900, 2, 1, 5}, want: 3.5},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			given := slices.Clone(test.values)
			if got := stats.Median(given); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
			if !slices.Equal(given, test.values) {
				t.Errorf("the values were reordered to %v", given)
			}
		})
	}
}

func TestMedianOfDurations(t *testing.T) {
	if got := stats.Median([]time.Duration{time.Second, 2 * time.Second}); got != 1500*time.Millisecond {
		t.Errorf("got %v, want 1.5s", got)
	}
}
