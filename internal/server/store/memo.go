package store

import (
	"sync"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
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

// A decoded keeps values by the bytes that they came from. Decoding is half of a scan, and pages scan the same weeks again and again.
type decoded[T any] struct {
	sync.Mutex
	bySource map[string]T
	size     int
}

// get returns a value that its callers share, and must not change. It forgets all once their sources are over so many bytes.
func (d *decoded[T]) get(source []byte, most int, decode func([]byte) (T, error)) (T, error) {
	d.Lock()
	value, known := d.bySource[string(source)]
	d.Unlock()
	if known {
		return value, nil
	}
	value, err := decode(source)
	if err != nil {
		return value, err
	}
	d.Lock()
	defer d.Unlock()
	if d.size += len(source); d.bySource == nil || d.size > most {
		d.bySource, d.size = map[string]T{}, len(source)
	}
	d.bySource[string(source)] = value
	return value, nil
}

// columns are those of parts that scans have read. Each takes at most some 30 MB.
type columns struct {
	heads    decoded[*partfile.Head]
	spans    decoded[[]Span]
	failures decoded[[]FailureDigest]
}

// read gives a part its columns. Its head is empty if that was not asked for.
func (c *columns) read(p *Part, head, spans, failures []byte) (err error) {
	if p.Spans, err = c.spans.get(spans, 2<<20, decodeSpans); err != nil {
		return err
	}
	if p.Failures, err = c.failures.get(failures, 3<<20, decodeFailures); err != nil || len(head) == 0 {
		return err
	}
	h, err := c.heads.get(head, 12<<20, func(text []byte) (*partfile.Head, error) {
		h := &partfile.Head{}
		return h, jsoncodec.Unmarshal(text, h)
	})
	p.Head = *h
	return err
}
