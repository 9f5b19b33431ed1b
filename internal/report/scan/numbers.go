package scan

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Seconds reads a duration such as "1.5", "1,234.56" or "0,288". A lone comma
// is taken for a decimal mark. What it cannot read is 0, since a bad duration
// must not change a verdict.
func Seconds(s string) time.Duration {
	commas := strings.Count(s, ",")
	if commas == 1 && !strings.Contains(s, ".") {
		s = strings.Replace(s, ",", ".", 1)
	} else if commas > 0 {
		s = strings.ReplaceAll(s, ",", "")
	}

	seconds, _ := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return Duration(seconds, time.Second)
}

// Milliseconds is Seconds for a number of milliseconds.
func Milliseconds(s string) time.Duration {
	return Seconds(s) / (time.Second / time.Millisecond)
}

// Duration returns n units, or 0 if that is no possible duration.
func Duration(n float64, unit time.Duration) time.Duration {
	nanoseconds := math.Round(n * float64(unit))
	if nanoseconds > 0 && nanoseconds < math.MaxInt64 {
		return time.Duration(nanoseconds)
	}
	return 0
}

// Count reads a counter or a line number. What it cannot read is 0.
func Count(s string) int32 {
	if s == "" { // This is the usual case, and ParseInt would allocate an error for it.
		return 0
	}
	n, _ := strconv.ParseInt(strings.TrimSpace(s), 10, 32)
	return int32(max(n, 0))
}
