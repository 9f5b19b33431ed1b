package storetest

import (
	"os"
	"os/exec"
)

// quit ends PostgreSQL with no last checkpoint.
var quit = os.Kill

// confine does nothing, since Windows has no root.
func confine(*exec.Cmd) error { return nil }
