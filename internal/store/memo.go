package store

import (
	"sync"

	"sickbay/internal/wire"
)

// A memo keeps, for each of a few suites, the last value that was decoded and what it was decoded from.
// The source is read each time, so servers that share a database cannot disagree.
type memo[T any] struct {
	sync.Mutex
	bySuite map[string]remembered[T]
}

type remembered[T any] struct {
	source string
	value  T
}

// get returns a value that its callers share, and must not change.
func (m *memo[T]) get(suite, source string) (_ T, known bool) {
	m.Lock()
	defer m.Unlock()
	last, known := m.bySuite[suite]
	return last.value, known && last.source == source
}

func (m *memo[T]) put(suite, source string, value T) {
	m.Lock()
	defer m.Unlock()
	const mostSuites = 64
	if len(m.bySuite) == 0 || len(m.bySuite) > mostSuites {
		m.bySuite = map[string]remembered[T]{}
	}
	m.bySuite[suite] = remembered[T]{source, value}
}

// heads keeps decoded ones by their text. Decoding is a third of a scan, and pages scan the same weeks again and again.
type heads struct {
	sync.Mutex
	byText map[string]*wire.Head
}

func (h *heads) decode(text []byte) (wire.Head, error) {
	h.Lock()
	known := h.byText[string(text)]
	h.Unlock()
	if known != nil {
		return *known, nil
	}
	head := &wire.Head{}
	if err := wire.Unmarshal(text, head); err != nil {
		return *head, err
	}
	h.Lock()
	defer h.Unlock()
	const most = 25_000 // some 30 MB
	if len(h.byText) == 0 || len(h.byText) > most {
		h.byText = map[string]*wire.Head{}
	}
	h.byText[string(text)] = head
	return *head, nil
}
