package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

// A released migration never changes. The schema's version is how many have been applied.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (r Reader) version(ctx context.Context) (int, error) {
	versions, err := column[int](ctx, r, "SELECT COALESCE(MAX(version), 0) FROM sickbay_schema")
	if err != nil {
		return 0, err
	}
	return versions[0], nil
}

// migrate applies what is new in one transaction, which is also the lock among the
// many processes that may find a database new. A current one is only read.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if version, _ := s.version(ctx); err != nil || version == len(files) { // an error comes again below
		return err
	}
	return s.Write(ctx, func(w Writer) error {
		if _, err := w.exec(ctx, s.dialect.lockSchema+"; CREATE TABLE IF NOT EXISTS sickbay_schema (version INTEGER PRIMARY KEY)"); err != nil {
			return err
		}
		version, err := w.version(ctx)
		if version > len(files) {
			return fmt.Errorf("its schema has version %d, and this sickbay knows up to %d; upgrade sickbay", version, len(files))
		}
		for ; err == nil && version < len(files); version++ {
			var script []byte
			if script, err = migrations.ReadFile(files[version]); err == nil {
				statements := strings.NewReplacer(s.dialect.types...).Replace(string(script))
				_, err = w.exec(ctx, statements+fmt.Sprintf("INSERT INTO sickbay_schema VALUES (%d)", version+1))
			}
		}
		return err
	})
}
