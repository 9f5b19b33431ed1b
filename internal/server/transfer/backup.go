package transfer

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// Backup returns a stream of a copy of the database, as an SQLite file.
func (s Service) Backup(ctx context.Context, _ struct{}) (api.Stream, error) {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return s.writeBackup(ctx, w) }, nil
}

// writeBackup makes the copy in a scratch folder first, since SQLite can write only to a file.
func (s Service) writeBackup(ctx context.Context, w io.Writer) error {
	dir, err := os.MkdirTemp("", "sickbay-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	path := filepath.Join(dir, "history.db")
	if err := s.store.Backup(ctx, path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}
