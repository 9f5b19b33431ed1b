package redact

import (
	"strings"
	"sync"
)

// A patternSet has a bit for each element of patterns, by its position. So there can be at most 64 patterns.
type patternSet uint64

func (s patternSet) has(position int) bool {
	return s&(1<<position) != 0
}

// A clueTable finds the clues of all patterns in one pass over a line.
type clueTable struct {
	// patternsOf holds the patterns that each clue calls for.
	patternsOf map[string]patternSet
	// byStart lists the clues under the hashOfStart of each.
	byStart [1 << (2 * letterBits)][]string
}

// clues returns the table of all patterns' clues.
var clues = sync.OnceValue(func() *clueTable {
	table := &clueTable{patternsOf: map[string]patternSet{}}
	for position, p := range patterns {
		for _, clue := range p.clues {
			if _, listed := table.patternsOf[clue]; !listed {
				start := hashOfStart(clue)
				table.byStart[start] = append(table.byStart[start], clue)
			}
			table.patternsOf[clue] |= 1 << position
		}
	}
	return table
})

// The low five bits of an ASCII letter are the same in either case.
const (
	letterBits = 5
	letterMask = 1<<letterBits - 1
)

// hashOfStart hashes a text's first two bytes, whatever their case.
func hashOfStart(text string) int {
	return int(text[0]&letterMask)<<letterBits | int(text[1]&letterMask)
}

// patternsToTry returns the patterns that have a clue in a line.
func (t *clueTable) patternsToTry(line string) patternSet {
	var set patternSet
	for rest := line; len(rest) >= 2; rest = rest[1:] {
		for _, clue := range t.byStart[hashOfStart(rest)] {
			if len(rest) >= len(clue) && strings.EqualFold(rest[:len(clue)], clue) {
				set |= t.patternsOf[clue]
			}
		}
	}
	return set
}
