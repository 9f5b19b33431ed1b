// Package store keeps a history in SQLite or PostgreSQL. Both run the same
// queries, and differ only in what dialect.go holds. docs/internals/storage.md has the design.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// A Store is an open database. Its own methods read outside any transaction.
type Store struct {
	Reader
	read, write *sql.DB
	// maxCases is MaxCases, unless a test has lowered it.
	maxCases int
	// file is nil for PostgreSQL.
	file *file
	// secretsFault is what protectSecrets returned.
	secretsFault error
}

// A Reader makes queries.
type Reader struct {
	db interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	dialect *dialect
	caches  *caches
	keys    keySource
}

// A Writer makes changes and queries in one transaction.
type Writer struct{ Reader }

// Open opens a PostgreSQL URL or an SQLite file, which it makes if need be, and brings its schema up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	return OpenWithKey(ctx, location, "")
}

// OpenWithKey is Open with a key for channels' secrets. If that is empty, an SQLite database keeps one in a file beside it.
func OpenWithKey(ctx context.Context, location, key string) (_ *Store, err error) {
	s := &Store{maxCases: MaxCases}
	s.dialect = &sqlite
	if scheme, _, _ := strings.Cut(location, "://"); scheme == "postgres" || scheme == "postgresql" {
		s.dialect = &postgres
	} else if !IsFile(location) {
		return nil, errors.New("a database is the path of a file, or a URL that starts with postgres://")
	}
	if s.read, s.write, err = s.dialect.open(ctx, location); err != nil {
		return nil, err
	}
	s.Reader = Reader{db: s.read, dialect: s.dialect, caches: newCaches(), keys: keySource{given: key}}
	if err := s.prepare(ctx, location); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// prepare makes a database that has just been opened ready for use.
func (s *Store) prepare(ctx context.Context, location string) (err error) {
	if IsFile(location) {
		if s.file, err = findFile(location); err != nil {
			return err
		}
		s.keys.file = s.file.path + ".key"
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.secretsFault = s.protectSecrets(ctx)
	return nil
}

// IsFile reports whether a location can be a path. Any other may hold a password, so it is not for messages.
func IsFile(location string) bool {
	return !slices.ContainsFunc([]string{"://", "host=", "dbname=", "password="}, func(sign string) bool { return strings.Contains(location, sign) })
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.read.Close(), s.write.Close()) }

// Ping checks that the database answers, and can still be used.
func (s *Store) Ping(ctx context.Context) error {
	if err := s.file.checkInPlace(); err != nil {
		return err
	}
	version, err := s.version(ctx)
	if err == nil && version < len(migrationFiles) {
		return errors.New("the database was restored from a backup of an older sickbay; restart the server, which upgrades it")
	}
	return err
}

// Write makes changes as one. They are durable once it returns nil.
func (s *Store) Write(ctx context.Context, change func(Writer) error) error {
	if err := s.file.checkInPlace(); err != nil {
		return err
	}
	tx, err := s.write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit
	if err := change(Writer{Reader{db: tx, dialect: s.dialect, caches: s.caches, keys: s.keys}}); err != nil {
		return err
	}
	return tx.Commit()
}

// exec runs a statement, and reports whether it changed a row.
func (w Writer) exec(ctx context.Context, statement string, args ...any) (changed bool, _ error) {
	done, err := w.db.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	n, err := done.RowsAffected()
	return n > 0, err
}

// each calls row after scanning each row of a query into columns.
func (r Reader) each(ctx context.Context, query string, args, columns []any, row func() error) error {
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// column returns the values of a query that has one column.
func column[T any](ctx context.Context, r Reader, query string, args ...any) (all []T, _ error) {
	var value T
	err := r.each(ctx, query, args, []any{&value}, func() error {
		all = append(all, value)
		return nil
	})
	return all, err
}

// docs returns the values of a query whose one column is JSON.
func docs[T any](ctx context.Context, r Reader, query string, args ...any) ([]T, error) {
	texts, err := column[[]byte](ctx, r, query, args...)
	all := make([]T, len(texts))
	for i, text := range texts {
		err = errors.Join(err, jsoncodec.Unmarshal(text, &all[i]))
	}
	return all, err
}

// only returns the first of some values, or nil.
func only[T any](all []T, err error) (*T, error) {
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return &all[0], nil
}

// page returns a page of a query for seq and doc. The query's last two parameters are a seq to go on from, and a limit.
func page[T any](ctx context.Context, r Reader, p model.Paging, from int64, query string, args ...any) (out model.Page[T], _ error) {
	if _, err := fmt.Sscan(p.Cursor, &from); err != nil && p.Cursor != "" {
		return out, refusal.ErrCursor
	}
	var text []byte
	err := r.each(ctx, query, append(args, from, p.Limit), []any{&from, &text}, func() error {
		out.Items = append(out.Items, *new(T))
		return jsoncodec.Unmarshal(text, &out.Items[len(out.Items)-1])
	})
	if len(out.Items) == p.Limit {
		out.Next = fmt.Sprint(from)
	}
	return out, err
}
