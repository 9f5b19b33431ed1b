package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// Backup copies the database, as it is at one moment, to a new SQLite file. Writers go on meanwhile.
// The copy has channels' secrets only where they are encrypted.
func (s *Store) Backup(ctx context.Context, path string) (err error) {
	backup, err := Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	tables, err := column[string](ctx, backup.Reader,
		"SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sickbay_schema', 'channels', 'pending_wipes')")
	if err != nil {
		return err
	}
	moment, err := s.read.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = moment.Rollback() }()
	// Channels come first. That locks their table against a wipe, after which this moment would see it empty.
	if err := backup.Write(ctx, func(w Writer) error { return w.copyChannels(ctx, Reader{db: moment}) }); err != nil {
		return err
	}
	for _, table := range tables {
		if err := backup.Write(ctx, func(w Writer) error { return w.copyTable(ctx, Reader{db: moment}, table) }); err != nil {
			return fmt.Errorf("copying %s: %w", table, err)
		}
	}
	return nil
}

func (w Writer) copyChannels(ctx context.Context, from Reader) error {
	rows, err := from.allChannels(ctx)
	if err != nil {
		return fmt.Errorf("copying channels: %w", err)
	}
	for _, row := range rows {
		if err := w.putChannel(ctx, row.suite, row.withoutSecrets()); err != nil {
			return err
		}
	}
	return nil
}

func (w Writer) copyTable(ctx context.Context, from Reader, table string) error {
	names, err := column[string](ctx, w.Reader, "SELECT name FROM pragma_table_info($1)", table)
	if err != nil {
		return err
	}
	values, columns := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		columns[i] = &values[i]
	}
	insert := "INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(names)-1) + ")"
	return from.each(ctx, "SELECT "+strings.Join(names, ", ")+" FROM "+table, nil, columns, func() error {
		for i, value := range values {
			if data, ok := value.([]byte); ok && data == nil { // an empty one, which would be written as NULL
				values[i] = []byte{}
			}
		}
		_, err := w.exec(ctx, insert, values...)
		return err
	})
}
