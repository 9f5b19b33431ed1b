package probe

import (
	"os"
	"reflect"
	"sync"
	"testing"
)

type shelf struct {
	next   *shelf
	labels []string
	stock  map[string]*int
	extra  any
	hook   func() int
	output *os.File
	once   sync.Once
	mutex  sync.Mutex
	cache  sync.Map
}

func newShelf() *shelf {
	tea, milk := 1, 2
	s := &shelf{labels: []string{"a"}, stock: map[string]*int{"tea": &tea, "milk": &milk}, extra: []int{1}, output: os.Stdout}
	s.next = s
	s.cache.Store("tea", 1)
	return s
}

func readShelf(s **shelf, mapsAreSafe bool) reading {
	standard := map[string]bool{"os": true, "sync": true, "internal/sync": true, "sync/atomic": true}
	r := reader{standard: standard, mapsAreSafe: mapsAreSafe, keepsCopies: true, stepsLeft: mostSteps}
	return r.read(reflect.ValueOf(s).Elem())
}

func TestAChangeIsSeenAndPutBack(t *testing.T) {
	for name, change := range map[string]func(*shelf){
		"an element":          func(s *shelf) { s.labels[0] = "b" },
		"a longer slice":      func(s *shelf) { s.labels = append(s.labels, "b") },
		"behind a map":        func(s *shelf) { *s.stock["tea"] = 5 },
		"a deleted entry":     func(s *shelf) { delete(s.stock, "milk") },
		"another map":         func(s *shelf) { s.stock = nil },
		"within an interface": func(s *shelf) { s.extra.([]int)[0] = 2 },
		"a function":          func(s *shelf) { s.hook = func() int { return 1 } },
		"another file":        func(s *shelf) { s.output = os.Stdin },
		"a sync.Once":         func(s *shelf) { s.once.Do(func() {}) },
		"a sync.Map":          func(s *shelf) { s.cache.Store("tea", 2) },
	} {
		s := newShelf()
		before := readShelf(&s, true)
		change(s)
		if !readShelf(&s, true).differsFrom(before) {
			t.Errorf("%s: the change was not seen", name)
		}
		before.putBack(true)
		if readShelf(&s, true).differsFrom(before) {
			t.Errorf("%s: the change was not put back", name)
		}
	}
}

func TestWhatIsNoChange(t *testing.T) {
	s := newShelf()
	before := readShelf(&s, true)

	s.stock = newShelf().stock
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if readShelf(&s, true).differsFrom(before) {
		t.Error("an equal map, or a lock, counts as a change")
	}
	if readShelf(&s, false).differsFrom(before) {
		t.Error("a reading without maps differs from one with them")
	}
}
