// Package lru is a cache that is bounded by the weight of its entries. It is a thin cover for the library otter.
//
// The cover is there for the compiler. If a type of package store named one of otter's generic types, every package
// that imports the store would compile all of otter again, for each type of value.
package lru

import "github.com/maypok86/otter/v2"

// A Cache keeps values by key, and evicts those that are used least often and least lately. It is safe for concurrent use.
type Cache interface {
	Get(key string) (value any, known bool)
	Set(key string, value any)
	// SetIfAbsent returns the key's value, which is the given one if it had none.
	SetIfAbsent(key string, value any) any
	// DeleteIfSame drops a key, unless it has been given another value meanwhile.
	DeleteIfSame(key string, value any)
	// Evict makes the evictions that are due now. They are otherwise left to another goroutine.
	Evict()
}

// New returns a cache whose entries together weigh at most capacity.
//
//go:noinline
func New(capacity int, weight func(key string, value any) int) Cache {
	// An entry that outweighed the cache would never be kept, and it is the one that costs most to read again.
	heaviest := capacity * 3 / 4
	return cache{otter.Must(&otter.Options[string, any]{
		MaximumWeight: uint64(capacity),
		Weigher: func(key string, value any) uint32 {
			return uint32(min(max(weight(key, value), 1), heaviest))
		},
	})}
}

type cache struct {
	entries *otter.Cache[string, any]
}

func (c cache) Get(key string) (any, bool) { return c.entries.GetIfPresent(key) }

func (c cache) Set(key string, value any) { c.entries.Set(key, value) }

func (c cache) SetIfAbsent(key string, value any) any {
	kept, _ := c.entries.SetIfAbsent(key, value)
	return kept
}

func (c cache) DeleteIfSame(key string, value any) {
	c.entries.ComputeIfPresent(key, func(kept any) (any, otter.ComputeOp) {
		if kept == value {
			return nil, otter.InvalidateOp
		}
		return kept, otter.CancelOp
	})
}

func (c cache) Evict() { c.entries.CleanUp() }
