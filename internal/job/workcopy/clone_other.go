//go:build !darwin

package workcopy

// cloneFile copies a file to a new one.
func cloneFile(source, destination string) error { return copyContent(source, destination) }
