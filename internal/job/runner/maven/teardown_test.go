package maven

import "testing"

func TestIsFromTeardown(t *testing.T) {
	const (
		inTest      = "\tat shop.CartTest.adds(CartTest.java:9)\n"
		inTeardown  = "\tat shop.CartTest.close(CartTest.java:20)\n"
		inExtension = "\tat lib.Database.afterEach(Database.java:4)\n"
	)
	for _, c := range []struct {
		name, detail string
		want         bool
	}{
		{"the test's own failure", "AssertionError\n" + inTest, false},
		{"a declared teardown", "IOException\n" + inTeardown, true},
		{"an extension's teardown", "IOException\n" + inExtension, true},
		{"a teardown that the test calls", "IOException\n" + inTeardown + inTest, false},
		{"a teardown after the test's failure", "AssertionError\n" + inTest + "\tSuppressed: IOException\n" + inTeardown, true},
	} {
		if got := isFromTeardown(c.detail, "shop.CartTest.adds", []string{"shop.CartTest.close"}); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
