package store

import (
	"fmt"
	"testing"
)

func TestAScanJustLargerThanACacheKeepsMostHits(t *testing.T) {
	const capacity, sourceSize, scanned = 1000, 10, 1100
	decoded := 0
	cache := newColumnCache(capacity*sourceSize, func(source []byte) (string, error) {
		decoded++
		return string(source), nil
	})
	scan := func() {
		decoded = 0
		for i := range scanned {
			source := fmt.Sprintf("%0*d", sourceSize, i)
			if value, err := cache.get([]byte(source)); err != nil || value != source {
				t.Fatalf("%s gave %q, %v", source, value, err)
			}
			cache.bySource().Evict()
		}
	}

	for range 4 {
		scan()
	}
	if decoded < scanned-capacity || decoded > scanned/2 {
		t.Errorf("the last scan decoded %d of %d values, with room for %d", decoded, scanned, capacity)
	}
}

func TestAnEntryHeavierThanItsCacheIsKept(t *testing.T) {
	cache := newLazyCache(100, func(_ string, weight int) int { return weight })
	cache().Set("large", 5000)
	cache().Evict()
	if _, kept := cache.get("large"); !kept {
		t.Error("it was evicted from a cache that held nothing else")
	}
}

func TestASuiteCacheAnswersOnlyForTheSameSource(t *testing.T) {
	cache := newSuiteCache[int]()
	cache.put("shop", "before", 1)
	if value, known := cache.get("shop", "before"); !known || value != 1 {
		t.Errorf("the same source gave %d, %t", value, known)
	}
	if _, known := cache.get("shop", "after"); known {
		t.Error("another source was known")
	}
	if _, known := cache.get("blog", "before"); known {
		t.Error("another suite was known")
	}
}
