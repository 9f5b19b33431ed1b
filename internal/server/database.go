package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sickbay/internal/core/model"
	"sickbay/internal/server/store"
)

// A Database says where a history is kept, and how to open it.
type Database struct {
	// Location is the path of an SQLite file, or a PostgreSQL URL.
	Location string
	// Name is what messages call the database. It has no password, which its URL may.
	Name string
	// SecretKey encrypts channels' secrets. If it is empty, an SQLite database keeps a key in a file beside it.
	SecretKey string
	// Scratch puts an empty database in place of the one at Location. It is deleted when it is closed.
	Scratch bool
	// BeforeOpen, if it is set, is called only once the database is needed. It may make the file's folder.
	BeforeOpen func() error
}

// IsFile reports whether a database's location is a path, and not a URL or a connection string.
func IsFile(location string) bool {
	return store.IsFile(location)
}

// An openDatabase is a store, and the folder to delete after it if it is a scratch one.
type openDatabase struct {
	store      *store.Store
	scratchDir string
}

func (d Database) open(ctx context.Context) (*openDatabase, error) {
	if d.BeforeOpen != nil {
		if err := d.BeforeOpen(); err != nil {
			return nil, err
		}
	}
	if d.Scratch {
		return openScratch(ctx)
	}

	db, err := store.OpenWithKey(ctx, d.Location, d.SecretKey)
	if err != nil {
		return nil, err
	}
	return &openDatabase{store: db}, nil
}

func openScratch(ctx context.Context) (*openDatabase, error) {
	dir, err := os.MkdirTemp("", "sickbay-")
	if err != nil {
		return nil, err
	}

	db, err := store.Open(ctx, filepath.Join(dir, "scratch.db"))
	if err != nil {
		_ = os.RemoveAll(dir) // the first error is the one to show
		return nil, err
	}
	return &openDatabase{store: db, scratchDir: dir}, nil
}

func (d *openDatabase) close() error {
	if d.scratchDir == "" {
		return d.store.Close()
	}
	return errors.Join(d.store.Close(), os.RemoveAll(d.scratchDir))
}

// exposureWarnings say where the database may hold secrets in the clear.
func exposureWarnings(state store.SecretsState) []string {
	var warnings []string
	if state.InTheClear > 0 {
		const exposed = `the database holds the secrets of %d of its channels in the clear, ` +
			`and "sickbay history backup" leaves them out; %s`
		warnings = append(warnings, fmt.Sprintf(exposed, state.InTheClear, model.HowToEncrypt))
	}
	if state.Fault != nil {
		warnings = append(warnings, state.Fault.Error())
	}
	return warnings
}
