package storetest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Cluster is a PostgreSQL server in a scratch folder, which listens only on a socket there.
type Cluster struct {
	dir, bin string
	// data names the folder in dir that the server runs on.
	data   string
	server *exec.Cmd
}

// NewCluster starts a server that is one test's own, so that the test may stop or restore it.
func NewCluster(tb testing.TB) *Cluster {
	tb.Helper()
	skipIfShort(tb)
	c := &Cluster{}
	tb.Cleanup(c.remove)
	needPostgres(tb, c.create())
	return c
}

// URL returns that of the database which every cluster starts with.
func (c *Cluster) URL() string { return c.address("postgres") }

// BaseBackup copies the running server with pg_basebackup, under a name.
func (c *Cluster) BaseBackup(name string) error {
	return c.run("pg_basebackup", name, "--host", c.dir, "--username=sickbay", "--checkpoint=fast", "--no-sync", "--no-manifest")
}

// FailOver ends the server with no checkpoint, and starts a base backup at the same address.
func (c *Cluster) FailOver(name string) error {
	c.stop()
	c.data = name
	return c.launch()
}

func (c *Cluster) address(database string) string {
	return "postgres:///" + database + "?" + url.Values{"host": {c.dir}, "user": {"sickbay"}}.Encode()
}

func (c *Cluster) admin(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.URL())
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func (c *Cluster) create() (err error) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // where Debian has it
	if onPath, err := exec.LookPath("initdb"); err == nil {
		programs = append(programs, onPath)
	}
	if len(programs) == 0 {
		return ErrMissing
	}
	if c.dir, err = os.MkdirTemp("", "pg"); err != nil { // short, for the sake of the socket's path
		return err
	}
	initdb, err := filepath.EvalSymlinks(programs[len(programs)-1]) // the other programs are beside the real one
	if err != nil {
		return err
	}
	c.bin = filepath.Dir(initdb)
	c.data = "data"
	err = c.run("initdb", c.data, "--no-sync", "--auth=trust", "--username=sickbay", "--encoding=UTF8", "--no-locale")
	if err != nil {
		return err
	}
	return c.launch()
}

// command returns one of PostgreSQL's programs, for a folder of data.
func (c *Cluster) command(name, data string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(context.Background(), filepath.Join(c.bin, name), append(args, "-D", filepath.Join(c.dir, data))...)
	cmd.Dir = c.dir
	return cmd, confine(cmd)
}

func (c *Cluster) run(name, data string, args ...string) error {
	cmd, err := c.command(name, data, args...)
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, out)
	}
	return nil
}

func (c *Cluster) launch() (err error) {
	c.server, err = c.command("postgres", c.data, "-k", c.dir, "-c", "listen_addresses=", "-c", "max_connections=400")
	if err != nil {
		return err
	}
	if err := c.server.Start(); err != nil {
		return err
	}
	for range 1200 {
		if err = c.admin("SELECT 1"); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

func (c *Cluster) stop() {
	if c.server != nil && c.server.Process != nil {
		_ = c.server.Process.Signal(quit)
		_ = c.server.Wait()
	}
}

func (c *Cluster) remove() {
	c.stop()
	if c.dir != "" {
		_ = os.RemoveAll(c.dir)
	}
}
