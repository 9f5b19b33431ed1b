//go:build go1.22

package probe

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A reading is what a variable held at one moment, with all that it leads to, as hashes. Equal contents give equal hashes.
type reading struct {
	// outside covers all but the entries of maps, and whole covers those too, if hasMaps.
	outside, whole uint64
	hasMaps        bool
	// restores and mapRestores put back what was read, if copies were kept.
	restores, mapRestores []func()
}

func (r reading) differsFrom(other reading) bool {
	return r.outside != other.outside || (r.hasMaps && other.hasMaps && r.whole != other.whole)
}

// putBack writes what was read back into the same memory, so that other pointers to it stay good.
func (r reading) putBack(mapsAreSafe bool) {
	restores := r.restores
	if mapsAreSafe {
		restores = slices.Concat(restores, r.mapRestores)
	}
	for _, restore := range restores {
		ignoringPanic(restore) // Memory that is read-only cannot have changed.
	}
}

func ignoringPanic(work func()) {
	defer func() { _ = recover() }()
	work()
}

// mostDepth is how many pointers, slices and maps a reader goes through, one behind the other.
const mostDepth = 8

// A reader makes one reading. It calls no method of the user's, since that could change what it reads.
type reader struct {
	// standard holds the import paths of the standard library.
	standard    map[string]bool
	mapsAreSafe bool
	keepsCopies bool
	stepsLeft   int

	reading
	sum uint64
	// followed holds the pointers that have been followed, so that a cycle ends.
	followed map[target]bool
	// unreadMaps are put off until the rest has been read, so that the rest has the same hash with or without them.
	unreadMaps []func()
}

// A target is what a pointer leads to. A struct and its first field have one address, and differ in type.
type target struct {
	address uintptr
	of      reflect.Type
}

// read reads a value that can be set.
func (r *reader) read(v reflect.Value) reading {
	r.followed = map[target]bool{}
	ignoringPanic(func() { r.visit(v, 0) })
	r.outside = r.sum

	r.hasMaps = r.mapsAreSafe
	for i := 0; r.mapsAreSafe && i < len(r.unreadMaps); i++ {
		ignoringPanic(r.unreadMaps[i])
	}
	r.whole = r.sum
	return r.reading
}

func (r *reader) add(number uint64) { r.sum = mix(r.sum, number) }

// visit takes in a value that can be set, and what it leads to.
func (r *reader) visit(v reflect.Value, depth int) {
	if r.stepsLeft <= 0 || depth > mostDepth {
		return
	}
	r.stepsLeft--

	switch v.Kind() {
	case reflect.Struct:
		r.visitStruct(v, depth)
	case reflect.Array:
		r.visitElements(v, depth)
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		r.keepCopy(v)
		r.follow(v, depth+1)
	default:
		r.keepCopy(v)
		r.add(hashOfPlain(v))
	}
}

// keepCopy makes ready to put a value back, though not what it leads to.
func (r *reader) keepCopy(v reflect.Value) {
	if r.keepsCopies {
		kept := copyOf(v)
		r.restores = append(r.restores, func() { v.Set(kept) })
	}
}

// follow takes in what a pointer, an interface, a slice or a map leads to.
func (r *reader) follow(v reflect.Value, depth int) {
	if v.IsNil() {
		r.add(math.MaxUint64)
		return
	}

	switch v.Kind() {
	case reflect.Interface:
		r.add(hashOf(v.Elem().Type().String()))
		r.visit(copyOf(v.Elem()), depth)
	case reflect.Slice:
		r.add(uint64(v.Len()))
		r.visitElements(v, depth)
	case reflect.Map:
		r.add(uint64(v.Len()))
		entries := copyOf(v) // The variable may be given another map before this one is put back.
		r.unreadMaps = append(r.unreadMaps, func() { r.visitMap(entries, depth) })
	default:
		r.followPointer(v, depth)
	}
}

func (r *reader) followPointer(v reflect.Value, depth int) {
	to := target{address: v.Pointer(), of: v.Type().Elem()}
	// The contents do not show that one file or time zone has taken the place of another.
	if r.hasHiddenFields(to.of) {
		r.add(uint64(to.address))
	}
	if !r.followed[to] {
		r.followed[to] = true
		r.visit(v.Elem(), depth)
	}
}

func (r *reader) visitElements(v reflect.Value, depth int) {
	for i := 0; i < v.Len() && r.stepsLeft > 0 && depth <= mostDepth; i++ {
		r.visit(v.Index(i), depth)
	}
}

func (r *reader) visitStruct(v reflect.Value, depth int) {
	if shared, isSyncMap := v.Addr().Interface().(*sync.Map); isSyncMap {
		r.unreadMaps = append(r.unreadMaps, func() { r.visitSyncMap(shared, depth+1) })
		return
	}
	for i := range v.NumField() {
		if !r.isHidden(v.Type(), i) {
			r.visit(unlocked(v.Field(i)), depth)
		}
	}
}

// The standard library's unexported fields are mostly locks, caches and connections, which change with every use, and
// which would break if they were put back. These packages and types are the exceptions, and hold plain data.
var (
	dataPackages = []string{"bytes", "container/list", "container/ring", "errors", "log", "math/big", "strings", "sync/atomic"}
	dataTypes    = []string{"sync.Once", "time.Time", "http.ServeMux", "http.routingNode", "slog.Logger"}
)

// isHidden reports whether a struct's field is the standard library's own affair.
func (r *reader) isHidden(owner reflect.Type, field int) bool {
	declaredIn := owner.Field(field).PkgPath // It is "" for an exported field.
	return r.standard[declaredIn] && !slices.Contains(dataPackages, declaredIn) && !slices.Contains(dataTypes, owner.String())
}

func (r *reader) hasHiddenFields(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for i := range t.NumField() {
		if r.isHidden(t, i) {
			return true
		}
	}
	return false
}

// An entry is a copy of one key and value of a map.
type entry struct {
	key, value reflect.Value
	// rank gives entries an order that is the same in each reading.
	rank uint64
}

func (r *reader) visitMap(m reflect.Value, depth int) {
	if m.Len() > r.stepsLeft {
		return
	}
	var entries []entry
	for each := m.MapRange(); each.Next(); {
		entries = append(entries, entry{key: copyOf(each.Key()), value: copyOf(each.Value())})
	}
	r.visitEntries(entries, depth, func() {
		m.Clear()
		for _, e := range entries {
			m.SetMapIndex(e.key, e.value)
		}
	})
}

func (r *reader) visitSyncMap(m *sync.Map, depth int) {
	var entries []entry
	m.Range(func(key, value any) bool {
		entries = append(entries, entry{key: reflect.ValueOf(&key).Elem(), value: reflect.ValueOf(&value).Elem()})
		return len(entries) <= r.stepsLeft
	})
	r.add(uint64(len(entries)))
	if len(entries) > r.stepsLeft {
		return
	}
	r.visitEntries(entries, depth, func() {
		m.Range(func(key, _ any) bool {
			m.Delete(key)
			return true
		})
		for _, e := range entries {
			m.Store(e.key.Interface(), e.value.Interface())
		}
	})
}

// visitEntries takes in all of a map's entries, given the function that puts them back.
func (r *reader) visitEntries(entries []entry, depth int, restore func()) {
	if r.keepsCopies {
		r.mapRestores = append(r.mapRestores, restore)
	}
	for i := range entries {
		entries[i].rank = hashOfPlain(entries[i].key)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	for _, e := range entries {
		r.add(e.rank)
		r.visit(e.value, depth)
	}
}

// hashOfPlain returns a hash of a value that can be set, and follows no pointer in it. It is not for slices or maps.
func hashOfPlain(v reflect.Value) uint64 {
	var sum uint64
	switch v.Kind() {
	case reflect.String:
		return hashOf(v.String())
	case reflect.Interface:
		if !v.IsNil() {
			sum = mix(hashOf(v.Elem().Type().String()), hashOfPlain(copyOf(v.Elem())))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			sum = mix(sum, hashOfPlain(unlocked(v.Field(i))))
		}
	case reflect.Array:
		for i := range v.Len() {
			sum = mix(sum, hashOfPlain(v.Index(i)))
		}
	case reflect.Chan:
		sum = mix(uint64(v.Pointer()), uint64(v.Len()))
	default:
		// The bytes of a function tell two closures of the same code apart, which reflect does not.
		sum = hashOf(unsafe.String((*byte)(v.Addr().UnsafePointer()), v.Type().Size()))
	}
	return sum
}

// copyOf returns a shallow copy of a value, which can be set.
func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// unlocked returns a struct's field so that it can be read and set, even if it is not exported.
func unlocked(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
