//go:build !linux

package workcopy

// WatchForReads sees no reads here, since only Linux tells an ordinary user of them.
func WatchForReads(string, []string) (stop func() (anyRead bool)) {
	return func() bool { return false }
}
