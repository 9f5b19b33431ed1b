//go:build unix

package process

import (
	"context"

	"golang.org/x/sys/unix"
)

// Replace turns this process into a command, whose first word must be a path. It returns only if that fails.
func Replace(_ context.Context, c Command) (int, error) {
	return 0, unix.Exec(c.Args[0], c.Args, c.Env)
}
