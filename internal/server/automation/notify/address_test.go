package notify

import (
	"net/netip"
	"testing"
)

func TestMayReach(t *testing.T) {
	type reach struct{ public, internal bool }
	for address, want := range map[string]reach{
		"203.0.113.7": {true, true}, "2001:db8::1": {true, true},
		"127.0.0.1": {false, true}, "::ffff:10.0.0.1": {false, true}, "fd00::1": {false, true}, "100.64.0.1": {false, true}, "64:ff9b::a00:1": {false, true},
		"169.254.1.1": {}, "fe80::1%eth0": {}, "0.0.0.0": {}, "224.0.0.1": {},
	} {
		if ip := netip.MustParseAddr(address); (reach{mayReach(ip, false), mayReach(ip, true)}) != want {
			t.Errorf("%s: want %+v", address, want)
		}
	}
}
