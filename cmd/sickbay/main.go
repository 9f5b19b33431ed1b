// Command sickbay keeps flaky tests from blocking CI, and never hides a real failure.
package main

import (
	"context"
	"os"
	"time"

	"sickbay/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], cli.System{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ(), Now: time.Now,
	}))
}
