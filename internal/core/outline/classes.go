package outline

import (
	"path"
	"strings"
)

// readClasses returns the classes of a Java, Kotlin or C# file. Any method counts as a test, since JUnit 3 and TestNG need
// no annotation on one, and a helper has no results that could be linked.
func readClasses(file File, c code) []*Definition {
	reader := classReader{nesting: "$"}
	if path.Ext(file.Name) == ".cs" {
		reader.nesting = "+"
	}
	return reader.classes(c, "")
}

type classReader struct {
	// nesting joins the name of a class to that of the class around it.
	nesting string
}

// classes returns the outermost classes in some code. Their names start with a prefix, and with the package that it declares.
func (r classReader) classes(c code, prefix string) (found []*Definition) {
	for i := 0; i < len(c); i = c.closing(i) + 1 {
		if c.text(i) == "package" || c.text(i) == "namespace" {
			name, end := dottedName(c, i+1)
			if c.text(end) == "{" {
				found = append(found, r.classes(c.between(end+1, c.closing(end)), prefix+name+".")...)
			} else {
				prefix += name + "."
			}
		} else if startsClass(c, i) {
			found = append(found, r.class(c, i, prefix))
		}
	}
	return found
}

// dottedName returns a name such as com.example.shop, and the position after it.
func dottedName(c code, from int) (name string, end int) {
	end = from + 1
	for c.text(end) == "." {
		end += 2
	}
	return c.between(from, end).joined(), end
}

func startsClass(c code, i int) bool {
	isLiteralOfClass := c.text(i-1) == "." || c.text(i-1) == ":"
	return c.text(i) == "class" && c.at(i+1).IsWord && !isLiteralOfClass
}

// class returns the class whose keyword is at a position.
func (r classReader) class(c code, keyword int, prefix string) *Definition {
	name := c.text(keyword + 1)
	class := &Definition{Scope: prefix + name, Title: name, IsGroup: true}
	open := c.find(keyword+1, "{", "class", "fun")
	if c.text(open) != "{" { // A Kotlin class needs no braces.
		return class
	}
	end := c.closing(open)
	class.Body = c.between(keyword+2, end)

	members := c.between(open+1, end)
	for i := 0; i < len(members); i = members.closing(i) + 1 {
		if startsClass(members, i) {
			class.Children = append(class.Children, r.class(members, i, class.Scope+r.nesting))
		} else if title, body, isMethod := methodAt(members, i); isMethod {
			class.Children = append(class.Children, inside(class).declare(title, false, body))
		}
	}
	return class
}

// methodAt returns the method whose parameters open at a position, if it returns nothing, as a test does.
func methodAt(c code, i int) (title string, body code, isMethod bool) {
	before := c.text(i - 2)
	if c.text(i) != "(" || before != "void" && before != "fun" && before != "Task" {
		return "", nil, false
	}
	title = strings.Trim(c.text(i-1), "`")
	open := c.find(i, "{", "=", ";", "fun")
	switch c.text(open) {
	case "{":
		return title, c.between(open+1, c.closing(open)), true
	case "=":
		return title, expressionBody(c, open), true
	default:
		return "", nil, false
	}
}

// expressionBody returns the code after the "=" of a Kotlin function, or the "=>" of a C# method, that starts at a position.
func expressionBody(c code, equals int) code {
	if c.text(equals+1) == ">" {
		return c.between(equals+2, c.find(equals, ";"))
	}
	// A Kotlin expression ends where a line is indented no further than the one that declares the function.
	lineStart := equals
	for lineStart > 0 && !c[lineStart].StartsLine {
		lineStart--
	}
	return c.between(equals+1, c.endOfIndented(equals+1, c[lineStart].Indent))
}
