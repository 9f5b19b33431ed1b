package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/job/recorder"
	"sickbay/internal/server"
	"sickbay/internal/server/store"
	"sickbay/internal/tracker/github"
)

// namedSuite returns the suite that the user has named, if any.
func (a *app) namedSuite() string {
	return cmp.Or(a.suite, strings.TrimSpace(a.Env.Get("SICKBAY_SUITE")))
}

func (a *app) suiteID(ctx context.Context) string {
	if a.namedSuite() == "" && a.repoName == "" {
		a.repoName = a.repo.Name(ctx)
	}
	return cmp.Or(a.namedSuite(), a.repoName)
}

func (a *app) inSuite(ctx context.Context) api.InSuite { return api.InSuite{Suite: a.suiteID(ctx)} }

// database returns where the history is kept when there is no server, and its name for messages.
func (a *app) database() (location, name string) {
	switch location = strings.TrimSpace(a.Env.Get("SICKBAY_DB")); {
	case !store.IsFile(location):
		return location, "the database in SICKBAY_DB" // whose URL may have a password
	case location != "":
		return a.repo.Abs(location), "the history at " + location
	}
	location = filepath.Join(a.repo.Own(), "history.db")
	name, _ = filepath.Rel(a.repo.Dir, location)
	return location, "the history at " + name
}

func (a *app) openDatabase(ctx context.Context) (*store.Store, error) {
	location, _ := a.database()
	if filepath.Dir(location) == a.repo.Own() {
		if err := a.repo.MakeOwn(); err != nil {
			return nil, err
		}
	}
	return store.OpenWithKey(ctx, location, a.secretKey())
}

// openForCommand opens the database for a command that has no server, and so no log to warn in.
func (a *app) openForCommand(ctx context.Context) (*store.Store, error) {
	db, err := a.openDatabase(ctx)
	if err != nil {
		return nil, err
	}
	if state, err := db.Secrets(ctx); err == nil { // a fault of the database comes again in the command's own query
		for _, warning := range exposureWarnings(state) {
			a.notify(warning)
		}
	}
	return db, nil
}

// openScratch returns an empty database that is deleted when the command ends.
func (a *app) openScratch(ctx context.Context) (*store.Store, error) {
	dir, err := os.MkdirTemp("", "sickbay-")
	if err != nil {
		return nil, err
	}
	a.closers = append([]func() error{func() error { return os.RemoveAll(dir) }}, a.closers...)
	return store.Open(ctx, filepath.Join(dir, "scratch.db"))
}

// Whether a command may make a local history that is not there.
const (
	toRead  = false
	toWrite = true
)

// history returns the server's, or else the local one. A local one that is absent reads as empty, and stays absent.
func (a *app) history(write bool) recorder.Connection {
	h := recorder.Connection{Repo: a.repo, Env: a.Env, Now: a.Now, Notify: a.notify}
	if address := a.Env.Get("SICKBAY_URL"); address != "" {
		h.Client = client.New(address, a.Env.Get("SICKBAY_TOKEN"))
		if issuer := a.Env.Get("ACTIONS_ID_TOKEN_REQUEST_URL"); issuer != "" {
			h.Client.Identify = func(ctx context.Context, audience string) (string, error) {
				return github.IDToken(ctx, issuer, a.Env.Get("ACTIONS_ID_TOKEN_REQUEST_TOKEN"), audience)
			}
		}
		return h
	}
	location, name := a.database()
	user := cmp.Or(a.Env.Get("USER"), a.Env.Get("USERNAME"), "local user")
	local := &server.Local{Open: a.openForCommand, User: user, Now: a.Now}
	if _, err := os.Stat(location); !write && filepath.IsAbs(location) && os.IsNotExist(err) {
		h.Absent = true
		local.Open = func(ctx context.Context) (*store.Store, error) {
			a.notify(name + ` is not there yet; "sickbay run" and "sickbay record" make it`)
			return a.openScratch(ctx)
		}
	}
	a.closers = append(a.closers, local.Close)
	h.Client = client.InProcess(name, local.Dial)
	return h
}
