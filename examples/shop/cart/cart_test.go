package cart

import "testing"

func TestCart(t *testing.T) {
	prices := []int{1500, 500}

	t.Run("adds prices", func(t *testing.T) {
		if got := Total(prices, nil); got != 2000 {
			t.Errorf("total = %d, want 2000", got)
		}
	})

	t.Run("applies a coupon", func(t *testing.T) {
		if got := Total(prices, map[string]Coupon{"HALF": {Percent: 50}}); got != 1000 {
			t.Errorf("total = %d, want 1000", got)
		}
	})

	// Flaky: it fails in about seven runs of eight.
	t.Run("applies percentages first", func(t *testing.T) {
		coupons := map[string]Coupon{"WELCOME": {Cents: 200}, "HALF": {Percent: 50}}
		if got := Total(prices, coupons); got != 800 {
			t.Errorf("total = %d, want 800", got)
		}
	})
}
