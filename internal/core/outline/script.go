package outline

var (
	scriptGroups = setOf("describe context suite fdescribe xdescribe")
	scriptTests  = setOf("it test specify fit xit xtest")
	// scriptModifiers may follow one of those after a dot. Any other word there, as in test.step, declares nothing.
	scriptModifiers = setOf("only skip todo fixme fail fails failing concurrent sequential serial parallel shuffle")
	// scriptFactories are modifiers that take arguments of their own, before those of the test.
	scriptFactories = setOf("each for skipIf runIf if")
)

func readScript(file File, c code) []*Definition {
	return scriptCalls(c, within{scope: file.Name})
}

// scriptCalls returns the tests and groups that JavaScript or TypeScript declares with calls such as it("adds", () => {}).
func scriptCalls(c code, outer within) (found []*Definition) {
	for i := 0; i < len(c); i++ {
		open, isGroup, isCall := scriptCallAt(c, i)
		if !isCall {
			continue
		}
		end := c.closing(open)
		arguments := c.between(open+1, end)
		comma := arguments.find(0, ",")
		title := arguments.between(0, comma)
		if comma == len(arguments) || !isGroup && !title.at(0).IsLiteral {
			continue
		}

		declared := outer.declare(title.asTitle(), isGroup, callbackBody(arguments[comma:]))
		declared.Children = scriptCalls(declared.Body, inside(declared))
		found = append(found, declared)
		i = end
	}
	return found
}

// scriptCallAt reports whether a test or a group is declared at a position, and returns where its arguments open.
func scriptCallAt(c code, i int) (open int, isGroup, isCall bool) {
	isGroup = scriptGroups[c.text(i)]
	isOfOtherObject := c.text(i-1) == "." && c.text(i-2) != "t" // In node:test, t.test declares a subtest.
	if !isGroup && !scriptTests[c.text(i)] || isOfOtherObject {
		return 0, false, false
	}

	for i++; c.text(i) == "."; {
		switch word := c.text(i + 1); {
		case scriptGroups[word]:
			isGroup = true
			i += 2
		case scriptModifiers[word]:
			i += 2
		case scriptFactories[word]:
			i = c.closing(i+2) + 1
		default:
			return 0, false, false
		}
	}
	return i, isGroup, c.text(i) == "("
}

// callbackBody returns the code of the function among some arguments. If none is written out, it returns them all.
func callbackBody(arguments code) code {
	for i := 0; i < len(arguments); i = arguments.closing(i) + 1 {
		isArrow := arguments.text(i) == "=" && arguments.text(i+1) == ">"
		if isArrow && arguments.text(i+2) != "{" {
			return arguments[i+2:]
		}
		if isArrow || arguments.text(i) == "function" || arguments.text(i) == "func" {
			open := arguments.find(i, "{")
			return arguments.between(open+1, arguments.closing(open))
		}
	}
	return arguments
}
