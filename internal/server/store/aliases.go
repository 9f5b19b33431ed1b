package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
)

// AddAliases stores those that are new.
func (w Writer) AddAliases(ctx context.Context, aliases ...model.Alias) error {
	const perStatement = 64
	for some := range slices.Chunk(aliases, perStatement) {
		rows, args := make([]string, len(some)), make([]any, 0, 3*len(some))
		for i, a := range some {
			text, err := jsoncodec.Marshal(a)
			if err != nil {
				return err
			}
			rows[i], args = fmt.Sprintf("($%d, $%d, $%d)", 3*i+1, 3*i+2, 3*i+3), append(args, a.Suite, fmt.Sprintf("%.16x", sha256.Sum256(text)), string(text))
		}
		if _, err := w.exec(ctx, "INSERT INTO aliases (suite, hash, doc) VALUES "+strings.Join(rows, ", ")+" ON CONFLICT DO NOTHING", args...); err != nil {
			return err
		}
	}
	return nil
}

// Aliases returns a suite's, oldest first.
func (r Reader) Aliases(ctx context.Context, suite string) ([]model.Alias, error) {
	return docs[model.Alias](ctx, r, "SELECT doc FROM aliases WHERE suite = $1 ORDER BY seq", suite)
}
