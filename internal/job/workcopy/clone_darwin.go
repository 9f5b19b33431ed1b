package workcopy

import "golang.org/x/sys/unix"

// cloneFile copies a file to a new one, which on APFS shares its blocks.
func cloneFile(source, destination string) error {
	if unix.Clonefile(source, destination, unix.CLONE_NOOWNERCOPY) == nil {
		return nil
	}
	return copyContent(source, destination)
}
