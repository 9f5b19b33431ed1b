package cart

import "testing"

var cart []string

// TestStartsEmpty fails whenever TestAddsAHat runs before it.
func TestStartsEmpty(t *testing.T) {
	if len(cart) > 0 {
		t.Fatalf("the cart has %v", cart)
	}
}

func TestAddsAHat(t *testing.T) {
	cart = append(cart, "hat")
}

func TestPays(t *testing.T) {}
