package csvhistory

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// withoutZeroFraction returns a whole number that was written as "2.0" or "2,00" in its plain form.
func withoutZeroFraction(number string) string {
	point := strings.IndexAny(number, ".,")
	if point <= 0 || strings.Trim(number[point+1:], "0") != "" {
		return number
	}
	return number[:point]
}

var roundedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`) })

// checkNotRounded refuses a key that a spreadsheet has taken for a large number. Different keys may have become the same.
func checkNotRounded(column, key string) error {
	if strings.Contains(key, "E+") && roundedNumber().MatchString(key) {
		return fmt.Errorf("a spreadsheet has rounded the %s to %.40q; open the original with that column as text", column, key)
	}
	return nil
}
