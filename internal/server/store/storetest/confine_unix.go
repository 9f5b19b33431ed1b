//go:build unix

package storetest

import (
	"os"
	"os/exec"
	"syscall"
)

// quit ends PostgreSQL with no last checkpoint.
var quit os.Signal = syscall.SIGQUIT

// confine has a command run as nobody where it would run as root, which PostgreSQL refuses.
func confine(cmd *exec.Cmd) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(cmd.Dir, nobody, nobody)
}
