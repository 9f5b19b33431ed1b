package outline

import "strings"

func readPython(file File, c code) []*Definition {
	return pythonDefinitions(c, within{scope: file.Name})
}

// pythonDefinitions returns the classes and the test functions of a module or a class.
func pythonDefinitions(c code, outer within) (found []*Definition) {
	for i := 0; i < len(c); i++ {
		if !c[i].StartsLine {
			continue
		}
		indent := c[i].Indent
		if c.text(i) == "async" {
			i++
		}
		keyword := c.text(i)
		if keyword != "def" && keyword != "class" {
			continue
		}

		name := c.text(i + 1)
		colon := c.find(i, ":")
		end := c.endOfIndented(colon+1, indent)
		if keyword == "class" {
			// Its bases are part of its body, since they may be all that it has.
			class := outer.declare(name, true, c.between(i+2, end))
			class.Children = pythonDefinitions(c.between(colon+1, end), inside(class))
			found = append(found, class)
		} else if strings.HasPrefix(name, "test") {
			found = append(found, outer.declare(name, false, c.between(colon+1, end)))
		}
		i = end - 1
	}
	return found
}
