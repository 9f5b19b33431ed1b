package receipt

import (
	"testing"
	"time"
)

// TestPrintsTheDate fails in time zones that are well to the east of UTC.
func TestPrintsTheDate(t *testing.T) {
	soldAt := time.Date(2024, time.March, 1, 22, 0, 0, 0, time.UTC)

	if day := soldAt.Local().Day(); day != 1 {
		t.Fatalf("the receipt says March %d", day)
	}
}
