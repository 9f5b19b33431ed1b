package jvm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// lockPoll is how often a trial looks whether another has finished making what both need.
const lockPoll = 50 * time.Millisecond

// A Shelf is a folder for one thing that is made once, and kept for later trials.
type Shelf string

// NewShelf returns the shelf for a kind of thing, given all that it depends on.
func NewShelf(lasting, kind string, key ...string) Shelf {
	sum := sha256.Sum256([]byte(strings.Join(key, "\x00")))
	return Shelf(filepath.Join(lasting, fmt.Sprintf("%s-%x", kind, sum[:8])))
}

// Path returns that of a file on the shelf.
func (s Shelf) Path(names ...string) string { return filepath.Join(string(s), filepath.Join(names...)) }

func (s Shelf) valueFile() string { return s.Path("value.json") }

// Put keeps a value. Whoever looks meanwhile sees all of it or none.
func (s Shelf) Put(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(string(s), "draft-")
	if err != nil {
		return err
	}
	if err := draft.Close(); err != nil {
		return err
	}
	if err := os.WriteFile(draft.Name(), data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft.Name(), s.valueFile())
}

// Get reads the value that is kept, and reports whether there is one.
func (s Shelf) Get(value any) bool {
	data, err := os.ReadFile(s.valueFile())
	return err == nil && json.Unmarshal(data, value) == nil
}

// A made value is what came of making something.
type made[T any] struct {
	Value   T
	Failure string
}

// Once returns the value on a shelf, which it makes if no trial has tried to yet. A failure is kept too, unless it came
// of an interruption, since it would cost every trial the same time again. Such an error wraps ErrUnfit.
func Once[T any](ctx context.Context, shelf Shelf, produce func() (T, error)) (T, error) {
	var kept made[T]
	if err := os.MkdirAll(string(shelf), 0o700); err != nil {
		return kept.Value, err
	}
	lock := flock.New(shelf.Path("lock"))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return kept.Value, err
	}
	defer lock.Close()

	if !shelf.Get(&kept) {
		value, err := produce()
		if interruption := context.Cause(ctx); interruption != nil {
			return kept.Value, interruption
		}
		kept.Value = value
		if err != nil {
			kept.Failure = err.Error()
		}
		if err := shelf.Put(kept); err != nil {
			return kept.Value, err
		}
	}
	if kept.Failure != "" {
		return kept.Value, fmt.Errorf("%w: %s", ErrUnfit, kept.Failure)
	}
	return kept.Value, nil
}
