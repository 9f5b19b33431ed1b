package launch

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// preparations are the steps of a script that cannot be a suite.
var preparations = []string{"cd", "mkdir", "rm", "set", "source", ".", "exit"}

// addScript adds the commands of a shell script. A strict one stops at any that fails.
func (p *Invocation) addScript(dir, script string, strict bool, depth int) {
	p.Direct = false
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		p.Chain = &Chain{"A script that sickbay cannot read may be one that", 1}
		return
	}
	steps := 0
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			strict = strict || node.Op == syntax.AndStmt && hasStep(node.X) && hasStep(node.Y) || node.Op == syntax.OrStmt && !hasStep(node.Y) // "|| exit"
		case *syntax.CallExpr:
			switch words := literals(node); {
			case isStep(words):
				steps++
				p.add(dir, words, depth)
			case len(words) > 1 && words[0] == "cd":
				dir = within(dir, words[1])
			case len(words) > 1 && words[0] == "set":
				strict = strict || isShortOption(words[1], 'e') || slices.Contains(words, "errexit")
			}
		}
	}
	if strict && steps > 1 {
		p.Chain = &Chain{"This script", 1}
	}
}

func isStep(words []string) bool { return len(words) > 0 && !slices.Contains(preparations, words[0]) }

func hasStep(within syntax.Node) bool {
	for node := range syntax.Preorder(within) {
		if call, ok := node.(*syntax.CallExpr); ok && isStep(literals(call)) {
			return true
		}
	}
	return false
}

// literals returns a command's words without their quotes, and without what only running it could tell.
func literals(call *syntax.CallExpr) (words []string) {
	for _, arg := range call.Args {
		var word strings.Builder
		for node := range syntax.Preorder(arg) {
			switch node := node.(type) {
			case *syntax.Lit:
				word.WriteString(node.Value)
			case *syntax.SglQuoted:
				word.WriteString(node.Value)
			}
		}
		words = append(words, word.String())
	}
	return words
}
