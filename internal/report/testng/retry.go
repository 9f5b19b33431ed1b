package testng

import (
	"cmp"
	"slices"
)

// foldRetries folds each retried invocation of a class into the one that
// decided its test, and returns those that are left.
//
// Order is only a hint: a retry that starts in the same millisecond can be
// written first. The arguments are only a hint too, since a data provider may
// be asked for new objects. A wrong guess moves a flake, but hides no failure.
func foldRetries(all []*invocation) []*invocation {
	byCall := map[string]*invocation{}
	byName := map[string]*invocation{}
	remember := func(v *invocation) {
		byCall[v.callKey()] = v
		byName[v.Name()] = v
	}
	for _, v := range all {
		if !v.retried {
			remember(v)
		}
	}

	// Going backwards, a retried invocation finds the nearest deciding one after it, if there is one.
	var left []*invocation
	for _, v := range slices.Backward(all) {
		deciding := cmp.Or(byCall[v.callKey()], byName[v.Name()])
		if v.retried && deciding != nil {
			deciding.earlier = append(deciding.earlier, v.attempt())
			continue
		}
		remember(v)
		left = append(left, v)
	}

	for _, v := range left {
		slices.Reverse(v.earlier)
	}
	slices.Reverse(left)
	return left
}
