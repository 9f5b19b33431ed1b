package gotest

import "testing"

func TestMergedProfileHasEachBlockOnce(t *testing.T) {
	const (
		first = "mode: count\nshop/a b.go:1.1,2.2 1 0\nshop/a b.go:3.1,4.2 2 10\n"
		later = "mode: count\nshop/a b.go:1.1,2.2 1 3\nshop/a b.go:3.1,4.2 2 9\nshop/pay/c.go:1.1,2.2 1 0\n"
		want  = "mode: count\nshop/a b.go:1.1,2.2 1 3\nshop/a b.go:3.1,4.2 2 10\nshop/pay/c.go:1.1,2.2 1 0\n"
	)
	if got := mergeProfiles(first, later); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
