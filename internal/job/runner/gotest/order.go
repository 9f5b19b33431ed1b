package gotest

import "strings"

// An order holds the seeds that shuffled a package: that of -shuffle for its tests, and Ginkgo's for its specs.
// Either may be "".
type order struct{ shuffle, ginkgo string }

const ginkgoSeedPrefix = "ginkgo:"

// seed returns the order as a part keeps it: "7", "ginkgo:42" or "7 ginkgo:42".
func (o order) seed() string {
	if o.ginkgo == "" {
		return o.shuffle
	}
	return strings.TrimSpace(o.shuffle + " " + ginkgoSeedPrefix + o.ginkgo)
}

// parseSeed reads what order.seed returns.
func parseSeed(seed string) order {
	shuffle, ginkgo, _ := strings.Cut(seed, ginkgoSeedPrefix)
	return order{shuffle: strings.TrimSpace(shuffle), ginkgo: ginkgo}
}
