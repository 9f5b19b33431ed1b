package outline

import "strings"

var (
	ginkgoGroups = setOf("Describe Context When DescribeTable")
	ginkgoSpecs  = setOf("It Specify Entry")
)

// readGo returns a test file's test functions with their subtests, and its Ginkgo specs.
func readGo(file File, c code) (found []*Definition) {
	if !strings.HasSuffix(file.Name, "_test.go") || file.Unit == "" {
		return nil
	}

	pkg := within{scope: file.Unit}
	for i := range c {
		if c[i].Text != "func" || !c[i].StartsLine || !isGoTestName(c.text(i+1)) {
			continue
		}
		open := c.find(i, "{")
		test := pkg.declare(c.text(i+1), false, c.between(open+1, c.closing(open)))
		test.Children = goSubtests(test.Body, inside(test))
		found = append(found, test)
	}
	return append(found, ginkgoNodes(c, pkg)...)
}

func isGoTestName(name string) bool {
	return name != "TestMain" && strings.HasPrefix(name, "Test") ||
		strings.HasPrefix(name, "Example") || strings.HasPrefix(name, "Fuzz")
}

// goSubtests returns the subtests that some code starts under a name that is written out.
func goSubtests(c code, outer within) (found []*Definition) {
	for i := 0; i < len(c); i++ {
		if c.text(i) != "." || c.text(i+1) != "Run" || c.text(i+2) != "(" {
			continue
		}
		end := c.closing(i + 2)
		arguments := c.between(i+3, end)
		i = end
		if !arguments.at(0).IsLiteral || arguments.text(1) != "," {
			continue
		}

		title := strings.ReplaceAll(arguments[:1].asTitle(), " ", "_")
		subtest := outer.declare(title, false, callbackBody(arguments[1:]))
		subtest.Path = append(subtest.Path[:len(outer.path)], strings.Split(title, "/")...)
		subtest.Children = goSubtests(subtest.Body, inside(subtest))
		found = append(found, subtest)
	}
	return found
}

func ginkgoNodes(c code, outer within) (found []*Definition) {
	for i := 0; i < len(c); i++ {
		isGroup := ginkgoGroups[c.text(i)]
		hasTitle := c.text(i+1) == "(" && c.at(i+2).IsLiteral && c.text(i+3) == ","
		if !hasTitle || !isGroup && !ginkgoSpecs[c.text(i)] {
			continue
		}

		end := c.closing(i + 1)
		rest := c.between(i+3, end)
		node := outer.declare(c[i+2:i+3].asTitle(), isGroup, callbackBody(rest))
		node.Children = ginkgoNodes(rest, inside(node))
		found = append(found, node)
		i = end
	}
	return found
}
