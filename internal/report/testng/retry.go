package testng

import (
	"cmp"
	"slices"
)

// withRetries folds each retried invocation of a class into the one that
// decided its test, and returns those that are left.
//
// Order is only a hint: a retry that starts in the same millisecond can be
// written first. The arguments are only a hint too, since a data provider may
// be asked for new objects. A wrong guess moves a flake, but hides no failure.
func withRetries(all []*invocation) (left []*invocation) {
	byCall, byName := map[string]*invocation{}, map[string]*invocation{}
	for _, v := range all {
		if !v.retried {
			byCall[v.call()], byName[v.Name()] = v, v
		}
	}
	for _, v := range slices.Backward(all) {
		last := cmp.Or(byCall[v.call()], byName[v.Name()])
		if v.retried && last != nil {
			last.earlier = append(last.earlier, v.attempt())
			continue
		}
		byCall[v.call()], byName[v.Name()] = v, v
		left = append(left, v)
	}
	for _, v := range left {
		slices.Reverse(v.earlier)
	}
	slices.Reverse(left)
	return left
}
