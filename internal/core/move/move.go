// Package move says which tests of one version of a repository are which in another. It does no I/O.
//
// [Find] is the one home of that decision, and goes only by what git shows: a file that moved, or the same code under
// another name. A job asks it so that rules follow their tests, and a history keeps what the trunk's jobs found.
package move

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A Spot is a place in a suite: the name of a test, or what the names of a group's tests start with.
type Spot struct {
	Scope string   `json:"scope"`
	Path  []string `json:"path,omitempty"`
	// File is the file that declares it, and is no part of its name.
	File string `json:"file,omitempty"`
}

// key is the same for all places of one name.
func (p Spot) key() string { return keyOf(p.Scope, p.Path) }

func keyOf(scope string, path []string) string { return scope + "\x00" + strings.Join(path, "\x00") }

// A Move says what became of the tests at a place. The move of a longer path holds over that of a shorter one.
type Move struct {
	From Spot `json:"from"`
	// To is nil for a test that did not go along with its group.
	To *Spot `json:"to,omitzero"`
	// NameTaken means that another test has the old name now, and Displaces that another test had the new one.
	NameTaken bool `json:"nameTaken,omitzero"`
	Displaces bool `json:"displaces,omitzero"`
}

// A Set answers questions about some moves. Its zero value has none.
type Set struct {
	moves        []Move
	byFrom, byTo map[string]Move
}

// NewSet returns the set of some moves.
func NewSet(moves []Move) Set {
	var s Set
	for _, m := range moves {
		s.add(m)
	}
	return s
}

func (s *Set) add(m Move) {
	if s.moves == nil {
		s.byFrom = map[string]Move{}
		s.byTo = map[string]Move{}
	}
	s.moves = append(s.moves, m)
	s.byFrom[m.From.key()] = m
	if m.To != nil {
		s.byTo[m.To.key()] = m
	}
}

// Moves returns the set's moves, which must not be changed.
func (s Set) Moves() []Move { return s.moves }

// Empty reports whether nothing moved.
func (s Set) Empty() bool { return len(s.moves) == 0 }

// Follow returns what a test has become and the move that says so, if it moved. Its parameters and subtests go with it.
func (s Set) Follow(old result.Case) (present result.Case, by Move, moved bool) {
	by, found := innermost(s.byFrom, old)
	if !found || by.To == nil {
		return old, Move{}, false
	}
	present = carry(old, by.From, *by.To)
	if len(present.Path) == 0 || present.Test().Equal(old.Test()) {
		return old, Move{}, false
	}
	return present, by, true
}

// Origin returns what a test was before it moved, if it did.
func (s Set) Origin(present result.Case) (old result.Case, moved bool) {
	by, found := innermost(s.byTo, present)
	if !found {
		return present, false
	}
	old = carry(present, *by.To, by.From)
	again, _, moved := s.Follow(old)
	return old, moved && len(old.Path) > 0 && again.Test().Equal(present.Test())
}

// IsDisplaced reports whether another test has moved into the name that a test had.
func (s Set) IsDisplaced(old result.Case) bool {
	by, found := innermost(s.byTo, old)
	return found && by.Displaces
}

// innermost returns the move of a test, or else that of the nearest test or group around it.
func innermost(moves map[string]Move, test result.Case) (Move, bool) {
	if m, found := ofKotlinFunction(moves, test); found {
		return m, true
	}
	for titles := len(test.Path); titles >= 0 && len(moves) > 0; titles-- {
		if m, found := moves[keyOf(test.Scope, test.Path[:titles])]; found {
			return m, true
		}
	}
	return Move{}, false
}

// ofKotlinFunction returns the move of a function whose name is prose. Gradle leaves the parameters in such a test's title.
func ofKotlinFunction(moves map[string]Move, test result.Case) (Move, bool) {
	if len(moves) == 0 || len(test.Path) != 1 {
		return Move{}, false
	}
	function, _, hasSignature := strings.Cut(test.Path[0], "(")
	if _, hasOwnMove := moves[keyOf(test.Scope, test.Path)]; hasOwnMove || !hasSignature {
		return Move{}, false
	}
	m := moves[keyOf(test.Scope, []string{function})]
	return m, m.From.isKotlinFunction() && (m.To == nil || m.To.isKotlinFunction())
}

func (p Spot) isKotlinFunction() bool { return len(p.Path) == 1 && strings.HasSuffix(p.File, ".kt") }

// carry takes a test from within one place to the same spot within another.
func carry(test result.Case, from, to Spot) result.Case {
	if from.isKotlinFunction() && to.isKotlinFunction() && len(test.Path) == 1 {
		signature := strings.TrimPrefix(test.Path[0], from.Path[0]) + test.Params
		title, params := result.SplitParams(to.Path[0] + signature)
		test.Path = []string{title}
		test.Params = params
	} else {
		test.Path = slices.Concat(to.Path, test.Path[len(from.Path):])
	}
	test.Scope = to.Scope
	if test.File != "" {
		test.File = to.File
	}
	return test
}
