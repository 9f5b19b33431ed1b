package process

import "context"

// Replace runs a command in this process's stead, and returns its exit code. Windows cannot turn one process into another.
func Replace(ctx context.Context, c Command) (int, error) {
	c.Untended = true
	return Run(ctx, c)
}
