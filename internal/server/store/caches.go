package store

import (
	"sync"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/store/lru"
)

// A store remembers what it has decoded, but reads the source from the database each time.
// So servers that share a database cannot disagree, and no cache needs to be told of a change.
//
// The caches weigh how often an entry is used as well as how lately. Pages scan the same weeks again and again,
// and a cache that went by recency alone would have no hit at all in a scan that is just too large for it.

// These bound the caches of parts' columns, in bytes as they are stored. Decoded, each takes at most some 30 MB.
const (
	cachedHeadBytes    = 12 << 20
	cachedSpanBytes    = 2 << 20
	cachedFailureBytes = 3 << 20
)

// cachedSourceBytes bounds each suiteCache by the size of its sources, which are compressed or are lists of IDs.
const cachedSourceBytes = 4 << 20

// caches are all that a store remembers. Their values are shared among requests, and must not be changed.
type caches struct {
	catalogs catalogCache

	// Decoding these columns of parts is half of a scan.
	heads    columnCache[*partfile.Head]
	spans    columnCache[[]Span]
	failures columnCache[[]FailureDigest]

	// Each job's snapshot needs these.
	rules   suiteCache[[]model.Rule]
	watches suiteCache[model.Watch]
	frozen  suiteCache[*model.FrozenSnapshot]
}

func newCaches() *caches {
	return &caches{
		catalogs: newCatalogCache(cachedCases),
		heads:    newColumnCache(cachedHeadBytes, decodeHead),
		spans:    newColumnCache(cachedSpanBytes, decodeSpans),
		failures: newColumnCache(cachedFailureBytes, decodeFailures),
		rules:    newSuiteCache[[]model.Rule](),
		watches:  newSuiteCache[model.Watch](),
		frozen:   newSuiteCache[*model.FrozenSnapshot](),
	}
}

// A lazyCache returns a cache that it builds on first use, since most commands open a store and use few of its caches.
type lazyCache[V any] func() lru.Cache

// newLazyCache returns a cache whose entries together weigh at most capacity.
func newLazyCache[V any](capacity int, weight func(key string, value V) int) lazyCache[V] {
	return sync.OnceValue(func() lru.Cache {
		return lru.New(capacity, func(key string, value any) int { return weight(key, value.(V)) })
	})
}

func (c lazyCache[V]) get(key string) (V, bool) {
	kept, _ := c().Get(key)
	value, known := kept.(V)
	return value, known
}

// A columnCache keeps the decoded values of one column, by the bytes that they came from.
type columnCache[T any] struct {
	bySource lazyCache[T]
	decode   func([]byte) (T, error)
}

func newColumnCache[T any](capacity int, decode func([]byte) (T, error)) columnCache[T] {
	sourceSize := func(source string, _ T) int { return len(source) }
	return columnCache[T]{bySource: newLazyCache(capacity, sourceSize), decode: decode}
}

// get returns the value of some stored bytes. A column that is empty, or was not read, has the zero value.
func (c columnCache[T]) get(source []byte) (value T, _ error) {
	if len(source) == 0 {
		return value, nil
	}
	key := string(source)
	if value, known := c.bySource.get(key); known {
		return value, nil
	}

	value, err := c.decode(source)
	if err != nil {
		return value, err
	}
	c.bySource().Set(key, value)
	return value, nil
}

func decodeHead(text []byte) (*partfile.Head, error) {
	head := &partfile.Head{}
	return head, jsoncodec.Unmarshal(text, head)
}

// A suiteCache keeps, for each suite, the last value that was decoded and what it was decoded from.
type suiteCache[T any] struct {
	bySuite lazyCache[decodedValue[T]]
}

type decodedValue[T any] struct {
	source string
	value  T
}

func newSuiteCache[T any]() suiteCache[T] {
	sourceSize := func(suite string, last decodedValue[T]) int { return len(suite) + len(last.source) }
	return suiteCache[T]{bySuite: newLazyCache(cachedSourceBytes, sourceSize)}
}

// get returns a suite's value, and reports whether that was decoded from the given source.
func (c suiteCache[T]) get(suite, source string) (_ T, known bool) {
	last, known := c.bySuite.get(suite)
	return last.value, known && last.source == source
}

func (c suiteCache[T]) put(suite, source string, value T) {
	c.bySuite().Set(suite, decodedValue[T]{source: source, value: value})
}
