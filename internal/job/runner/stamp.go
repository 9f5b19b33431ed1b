package runner

import "os"

// A FileStamp is a file as it was before a run. The zero value is a file that was not there.
type FileStamp struct{ info os.FileInfo }

// StampOf returns the stamp of a file as it is now.
func StampOf(path string) FileStamp {
	info, _ := os.Stat(path) // a file that cannot be seen counts as not there
	return FileStamp{info: info}
}

// Written reports whether the file has been made or changed since. It compares
// the file with itself, as a file system's clock may not be this machine's.
func (s FileStamp) Written(path string) bool {
	now, err := os.Stat(path)
	if err != nil {
		return false
	}
	if s.info == nil {
		return true
	}
	unchanged := os.SameFile(s.info, now) && s.info.ModTime().Equal(now.ModTime()) && s.info.Size() == now.Size()
	return !unchanged
}
