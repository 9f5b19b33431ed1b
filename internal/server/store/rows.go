package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// exec runs a statement, and reports whether it changed a row.
func (w Writer) exec(ctx context.Context, statement string, args ...any) (changed bool, _ error) {
	done, err := w.db.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	count, err := done.RowsAffected()
	return count > 0, err
}

// rowsPerInsert is how many rows go in one statement, where there are many to insert.
const rowsPerInsert = 64

// placeholders returns the VALUES of a statement that inserts several rows, such as "($1, $2), ($3, $4)".
func placeholders(rowCount, columnCount int) string {
	rows := make([]string, rowCount)
	columns := make([]string, columnCount)
	for row := range rows {
		for i := range columns {
			columns[i] = "$" + strconv.Itoa(row*columnCount+i+1)
		}
		rows[row] = "(" + strings.Join(columns, ", ") + ")"
	}
	return strings.Join(rows, ", ")
}

// each runs a query. For each of its rows, it scans the row into the pointers in columns, and then calls useRow.
func (r Reader) each(ctx context.Context, query string, args, columns []any, useRow func() error) error {
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()

	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := useRow(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// column returns the values of a query that has one column.
func column[T any](ctx context.Context, r Reader, query string, args ...any) ([]T, error) {
	var all []T
	var value T
	err := r.each(ctx, query, args, []any{&value}, func() error {
		all = append(all, value)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// docs returns the decoded values of a query whose one column is JSON.
func docs[T any](ctx context.Context, r Reader, query string, args ...any) ([]T, error) {
	texts, err := column[[]byte](ctx, r, query, args...)
	if err != nil {
		return nil, err
	}
	all := make([]T, len(texts))
	for i, text := range texts {
		if err := jsoncodec.Unmarshal(text, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// only takes what column or docs returns for a query of at most one row, and returns that row's value, or nil.
func only[T any](all []T, err error) (*T, error) {
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return &all[0], nil
}

// page returns a page of a query whose columns are seq and doc. A cursor is the seq of the last row of the page before.
// After args, the query has two more parameters: the seq to go on from, which for the first page is start, and the limit.
func page[T any](ctx context.Context, r Reader, p model.Paging, start int64, query string, args ...any) (model.Page[T], error) {
	if p.Cursor != "" {
		if _, err := fmt.Sscan(p.Cursor, &start); err != nil {
			return model.Page[T]{}, refusal.ErrCursor
		}
	}

	var out model.Page[T]
	lastSeq := start
	var text []byte
	err := r.each(ctx, query, append(args, start, p.Limit), []any{&lastSeq, &text}, func() error {
		var item T
		if err := jsoncodec.Unmarshal(text, &item); err != nil {
			return err
		}
		out.Items = append(out.Items, item)
		return nil
	})
	if err != nil {
		return model.Page[T]{}, err
	}

	if len(out.Items) == p.Limit {
		out.Next = strconv.FormatInt(lastSeq, 10)
	}
	return out, nil
}
