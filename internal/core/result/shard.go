package result

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count shares of a suite, counted from 1. The zero value is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// MaxShards is the most shares that a suite can have.
const MaxShards = 10_000

// NewShard returns a shard, or the whole if the numbers name none of several.
func NewShard(index, count int) Shard {
	shard := Shard{Index: index, Count: count}
	if count <= 1 || !shard.Valid() {
		return Shard{}
	}
	return shard
}

// Valid reports whether s is the whole or a share of it.
func (s Shard) Valid() bool {
	if s == (Shard{}) {
		return true
	}
	return 1 <= s.Index && s.Index <= s.Count && s.Count <= MaxShards
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	areNumbers := indexErr == nil && countErr == nil
	inRange := count > 0 && Shard{Index: index, Count: count}.Valid()
	if !areNumbers || !inRange {
		return Shard{}, fmt.Errorf("a shard is I/N, with I from 1 to N and N at most %d", MaxShards)
	}
	return NewShard(index, count), nil
}

// String returns "I/N", or "" for the whole.
func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}
