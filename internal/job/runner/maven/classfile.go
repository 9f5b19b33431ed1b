package maven

import (
	"slices"
	"strconv"
	"strings"
)

// A class is what JUnit would look at in a class file. Names are dotted.
type class struct {
	name     string
	abstract bool
	parents  []string // the superclass, then the interfaces
	members  []string // the classes declared in it
	methods  []member
	annotations
}

type member struct {
	name string
	annotations
}

// annotations holds the strings, integers and classes that each annotation was given, by its type.
// One inside another, as in @Tags, is listed like any other.
type annotations map[string][]string

// A classReader follows chapter 4 of the JVM specification. Past the end it reads zeros.
type classReader struct {
	data    []byte
	damaged bool
	texts   map[int]string
	classes map[int]int // where each class's name is in texts
}

// parseClass returns nil for anything but a class file.
func parseClass(data []byte) *class {
	const abstract = 0x400
	r := &classReader{data: data, texts: map[int]string{}, classes: map[int]int{}}
	if string(r.take(4)) != "\xca\xfe\xba\xbe" {
		return nil
	}
	r.take(4) // the version
	r.constants()
	c := &class{abstract: r.number(2)&abstract != 0, name: r.class(), parents: []string{r.class()}}
	for range r.number(2) {
		c.parents = append(c.parents, r.class())
	}
	r.members() // the fields
	c.methods, c.annotations = r.members(), r.attributes()
	for _, i := range r.classes {
		name := dotted(r.texts[i])
		if own, ok := strings.CutPrefix(name, c.name+"$"); ok && !strings.Contains(own, "$") {
			c.members = append(c.members, name)
		}
	}
	slices.Sort(c.members)
	if r.damaged {
		return nil
	}
	return c
}

func dotted(name string) string { return strings.ReplaceAll(name, "/", ".") }

func (r *classReader) take(n int) (taken []byte) {
	if n < 0 || n > len(r.data) {
		r.data, r.damaged, n = nil, true, 0
	}
	taken, r.data = r.data[:n], r.data[n:]
	return taken
}

func (r *classReader) number(size int) (n int) {
	for _, b := range r.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (r *classReader) text() string  { return r.texts[r.number(2)] }
func (r *classReader) class() string { return dotted(r.texts[r.classes[r.number(2)]]) }

// descriptor reads a type such as "Lorg/junit/Test;".
func (r *classReader) descriptor() string {
	return dotted(strings.TrimSuffix(strings.TrimPrefix(r.text(), "L"), ";"))
}

func (r *classReader) constants() {
	for i, count := 1, r.number(2); i < count; i++ {
		switch r.number(1) {
		case 1:
			r.texts[i] = string(r.take(r.number(2)))
		case 3:
			r.texts[i] = strconv.Itoa(int(int32(r.number(4))))
		case 7:
			r.classes[i] = r.number(2)
		case 8, 16, 19, 20:
			r.take(2)
		case 15:
			r.take(3)
		case 5, 6: // a long or a double takes two places
			r.take(8)
			i++
		default:
			r.take(4)
		}
	}
}

func (r *classReader) members() (all []member) {
	for n := r.number(2); n > 0 && !r.damaged; n-- {
		r.take(2) // the flags
		name := r.text()
		r.take(2) // the type
		all = append(all, member{name, r.attributes()})
	}
	return all
}

func (r *classReader) attributes() annotations {
	found := annotations{}
	for range r.number(2) {
		name := r.text()
		body := classReader{data: r.take(r.number(4)), texts: r.texts}
		if name == "RuntimeVisibleAnnotations" {
			for n := body.number(2); n > 0 && !body.damaged; n-- {
				body.annotation(found)
			}
		}
	}
	return found
}

func (r *classReader) annotation(found annotations) {
	kind := r.descriptor()
	var values []string
	for n := r.number(2); n > 0 && !r.damaged; n-- {
		r.take(2) // the element's name
		values = append(values, r.value(found)...)
	}
	found[kind] = append(found[kind], values...)
}

func (r *classReader) value(found annotations) (values []string) {
	switch r.number(1) {
	case 's', 'I':
		return []string{r.text()}
	case 'c':
		return []string{r.descriptor()}
	case '@':
		r.annotation(found)
	case '[':
		for n := r.number(2); n > 0 && !r.damaged; n-- {
			values = append(values, r.value(found)...)
		}
	case 'e':
		r.take(4)
	default:
		r.take(2)
	}
	return values
}
