// Package storetest gives tests real databases: SQLite files, and a PostgreSQL server in a scratch folder.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"sickbay/internal/store"
	"sickbay/internal/wire"

	"github.com/jackc/pgx/v5"
)

// A Database returns the location of a new, empty database.
type Database func(testing.TB) string

// Kinds are the databases that sickbay supports, by name.
var Kinds = map[string]Database{"sqlite": SQLite, "postgres": Postgres}

// Each runs a test on each kind of database, in parallel.
func Each(t *testing.T, test func(*testing.T, Database)) {
	t.Helper()
	t.Parallel()
	for name, database := range Kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, database)
		})
	}
}

// Open opens a database until the test ends.
func Open(tb testing.TB, location string) *store.Store {
	tb.Helper()
	s, err := store.Open(context.Background(), location)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

// SQLite returns the path of a file, with characters that a URL would mangle.
func SQLite(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(tb.TempDir(), "é #1 100%?.db")
}

// Postgres returns the URL of a database. The package's TestMain must call Stop.
func Postgres(tb testing.TB) string {
	tb.Helper()
	location, err := NewPostgres()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") == "" {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	return location
}

// ErrMissing is for a machine with no PostgreSQL.
var ErrMissing = errors.New("PostgreSQL is not installed")

// NewPostgres makes a database, on a server that it starts on first use.
func NewPostgres() (string, error) {
	if err := start(); err != nil {
		return "", err
	}
	name := wire.NewID("test_", 8)
	return address(name), admin("CREATE DATABASE " + name)
}

var (
	dir, bin string
	server   *exec.Cmd
	start    = sync.OnceValue(startServer)
)

func address(database string) string {
	return "postgres:///" + database + "?" + url.Values{"host": {dir}, "user": {"sickbay"}}.Encode()
}

func admin(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func startServer() (err error) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // where Debian has it
	if onPath, err := exec.LookPath("initdb"); err == nil {
		programs = append(programs, onPath)
	}
	if len(programs) == 0 {
		return ErrMissing
	}
	if dir, err = os.MkdirTemp("", "pg"); err != nil { // short, for the sake of the socket's path
		return err
	}
	bin = filepath.Dir(programs[len(programs)-1])
	initdb, err := command("initdb", "--no-sync", "--auth=trust", "--username=sickbay", "--encoding=UTF8", "--no-locale")
	if err != nil {
		return err
	}
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	return launch()
}

func command(name string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(context.Background(), filepath.Join(bin, name), append(args, "-D", filepath.Join(dir, "data"))...)
	cmd.Dir = dir
	return cmd, confine(cmd)
}

// Crash ends the server with no checkpoint, and starts it again. No other test may be using it.
func Crash() error {
	_ = server.Process.Signal(quit)
	_ = server.Wait()
	return launch()
}

func launch() (err error) {
	if server, err = command("postgres", "-k", dir, "-c", "listen_addresses=", "-c", "max_connections=400"); err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	for range 1200 {
		if err = admin("SELECT 1"); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// Stop ends the server, if it was started.
func Stop() {
	if server != nil && server.Process != nil {
		_ = server.Process.Signal(quit)
		_ = server.Wait()
	}
	if dir != "" {
		_ = os.RemoveAll(dir)
	}
}
