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
	// parents are the superclass, and then the interfaces.
	parents []string
	// innerClasses are those that are declared directly in the class.
	innerClasses []string
	methods      []member
	annotations
}

// A member is a method or a field.
type member struct {
	name string
	// descriptor gives its type, as "(ILjava/lang/String;)V" does for a method.
	descriptor string
	public     bool
	annotations
}

// annotations holds the strings, integers and classes that each annotation was given, by its type.
// One inside another, as in @Tags, is listed like any other.
type annotations map[string][]string

// These are from chapter 4 of the JVM specification, which gives the format of a class file.
const (
	classMagic   = "\xca\xfe\xba\xbe"
	publicFlag   = 0x1
	abstractFlag = 0x400

	// The kinds of constants. All others are four bytes long.
	constantUTF8         = 1
	constantInteger      = 3
	constantLong         = 5
	constantDouble       = 6
	constantClass        = 7
	constantString       = 8
	constantMethodHandle = 15
	constantMethodType   = 16
	constantModule       = 19
	constantPackage      = 20
)

// A classReader reads the bytes of a class file in order. Past the end it reads zeros, and notes the damage.
// Its methods u1, u2 and u4 are named for the specification's numbers of so many bytes.
type classReader struct {
	data    []byte
	damaged bool
	// texts holds the constants that are strings or integers, by their index.
	texts map[int]string
	// classNames holds, for each constant that is a class, the index of its name.
	classNames map[int]int
}

// parseClass returns nil for anything but a whole class file.
func parseClass(data []byte) *class {
	r := &classReader{data: data, texts: map[int]string{}, classNames: map[int]int{}}
	if string(r.take(len(classMagic))) != classMagic {
		return nil
	}
	r.u4() // the version
	r.constants()

	c := &class{}
	c.abstract = r.u2()&abstractFlag != 0
	c.name = r.className()
	c.parents = []string{r.className()}
	for range r.u2() {
		c.parents = append(c.parents, r.className())
	}
	r.members() // the fields
	c.methods = r.members()
	c.annotations = r.attributes()
	if r.damaged {
		return nil
	}

	c.innerClasses = r.classesDeclaredIn(c.name)
	return c
}

// classesDeclaredIn returns, sorted, the classes among the constants that are directly within one.
func (r *classReader) classesDeclaredIn(outer string) []string {
	var inner []string
	for _, index := range r.classNames {
		name := dotted(r.texts[index])
		simpleName, isInner := strings.CutPrefix(name, outer+"$")
		if isInner && !isNested(simpleName) {
			inner = append(inner, name)
		}
	}
	slices.Sort(inner)
	return inner
}

// take returns the next n bytes, or none if there are not so many.
func (r *classReader) take(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.data = nil
		r.damaged = true
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

// number reads an unsigned number of some bytes, the highest first.
func (r *classReader) number(size int) int {
	n := 0
	for _, b := range r.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (r *classReader) u1() int { return r.number(1) }
func (r *classReader) u2() int { return r.number(2) }
func (r *classReader) u4() int { return r.number(4) }

// text reads the index of a constant, and returns that constant as text.
func (r *classReader) text() string { return r.texts[r.u2()] }

// className reads the index of a class constant, and returns that class's name.
func (r *classReader) className() string { return dotted(r.texts[r.classNames[r.u2()]]) }

// typeName reads the index of a descriptor such as "Lorg/junit/Test;", and returns that type's name.
func (r *classReader) typeName() string {
	name := strings.TrimPrefix(r.text(), "L")
	return dotted(strings.TrimSuffix(name, ";"))
}

// repeat reads a count, and calls read that many times. It stops at damage.
func (r *classReader) repeat(read func()) {
	for left := r.u2(); left > 0 && !r.damaged; left-- {
		read()
	}
}

// constants reads the pool of constants, whose indexes start at 1. It keeps only those that are needed.
func (r *classReader) constants() {
	end := r.u2()
	for index := 1; index < end; index++ {
		switch r.u1() {
		case constantUTF8:
			length := r.u2()
			r.texts[index] = string(r.take(length))
		case constantInteger:
			r.texts[index] = strconv.Itoa(int(int32(r.u4())))
		case constantClass:
			r.classNames[index] = r.u2()
		case constantString, constantMethodType, constantModule, constantPackage:
			r.u2()
		case constantMethodHandle:
			r.u1()
			r.u2()
		case constantLong, constantDouble:
			r.u4()
			r.u4()
			index++ // These take two places.
		default:
			r.u4()
		}
	}
}

// members reads the list of fields, or that of methods.
func (r *classReader) members() []member {
	var all []member
	r.repeat(func() {
		isPublic := r.u2()&publicFlag != 0
		name := r.text()
		descriptor := r.text()
		all = append(all, member{name: name, descriptor: descriptor, public: isPublic, annotations: r.attributes()})
	})
	return all
}

// attributes reads the attributes of a class or a member, and returns the annotations among them.
func (r *classReader) attributes() annotations {
	found := annotations{}
	r.repeat(func() {
		name := r.text()
		length := r.u4()
		body := classReader{data: r.take(length), texts: r.texts}
		if name == "RuntimeVisibleAnnotations" {
			body.repeat(func() { body.annotation(found) })
		}
	})
	return found
}

// annotation reads one annotation, and adds it and any within it to those found.
func (r *classReader) annotation(found annotations) {
	kind := r.typeName()
	var values []string
	r.repeat(func() {
		r.u2() // the element's name
		values = append(values, r.elementValue(found)...)
	})
	found[kind] = append(found[kind], values...)
}

// elementValue reads the value of an annotation's element, and returns the strings, integers and classes in it.
// An annotation in it is added to those found.
func (r *classReader) elementValue(found annotations) []string {
	var values []string
	switch tag := r.u1(); tag {
	case 's', 'I': // a string, or an integer
		values = []string{r.text()}
	case 'c': // a class
		values = []string{r.typeName()}
	case '@': // another annotation
		r.annotation(found)
	case '[': // an array
		r.repeat(func() { values = append(values, r.elementValue(found)...) })
	case 'e': // a constant of an enum, as its type and its name
		r.u2()
		r.u2()
	default: // any other primitive
		r.u2()
	}
	return values
}
