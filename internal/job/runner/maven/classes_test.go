package maven

import "testing"

func TestSignature(t *testing.T) {
	for descriptor, want := range map[string]string{
		"()V":                                 "()",
		"(Lorg/junit/jupiter/api/TestInfo;)V": "(TestInfo)",
		"(I[[Ljava/util/Map$Entry;[J)V":       "(int, Entry[][], long[])",
	} {
		if got := signature(descriptor); got != want {
			t.Errorf("signature(%q) = %q, want %q", descriptor, got, want)
		}
	}
}
