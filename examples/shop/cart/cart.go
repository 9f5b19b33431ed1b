// Package cart prices a shopping cart. It has a bug that makes one of its tests flaky.
package cart

// A Coupon takes a percentage off a price, and then an amount in cents.
type Coupon struct{ Percent, Cents int }

// Total returns the price of some items, in cents, after the coupons.
func Total(prices []int, coupons map[string]Coupon) int {
	total := 0
	for _, price := range prices {
		total += price
	}
	// The bug: the order of coupons changes the total, and a map has no order.
	for _, c := range coupons {
		total = total*(100-c.Percent)/100 - c.Cents
	}
	return total
}
