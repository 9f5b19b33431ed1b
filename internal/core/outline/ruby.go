package outline

import "strings"

var (
	rubyGroups = setOf("describe context feature")
	rubyTests  = setOf("it specify example scenario test")
)

// A rubyReader finds RSpec's examples, or Minitest's tests and specs.
type rubyReader struct {
	// isMinitest means that a group is a class, and so is part of the scope.
	isMinitest bool
}

func readRuby(file File, c code) []*Definition {
	isMinitest := !strings.HasSuffix(file.Name, "_spec.rb") && !strings.Contains(file.Text, "RSpec.") ||
		strings.Contains(file.Text, "minitest/")
	if isMinitest {
		return rubyReader{isMinitest: true}.blocks(c, within{})
	}
	return rubyReader{}.blocks(c, within{scope: file.Name})
}

// blocks goes by indentation, since only a parser can tell which keywords an "end" closes.
func (r rubyReader) blocks(c code, outer within) (found []*Definition) {
	for i := 0; i < len(c); i++ {
		if !c[i].StartsLine {
			continue
		}
		keyword := i
		if c.text(i) == "RSpec" && c.text(i+1) == "." {
			keyword += 2
		}
		word := c.text(keyword)
		isClass := r.isMinitest && (word == "class" || word == "module")
		isMethod := r.isMinitest && word == "def" && strings.HasPrefix(c.text(keyword+1), "test_")
		if !isClass && !isMethod && !rubyGroups[word] && !rubyTests[word] {
			continue
		}

		end := c.endOfIndented(keyword+1, c[i].Indent)
		title, body := splitRubyBlock(c.between(keyword+1, end))
		if title == "" {
			continue
		}
		found = append(found, r.declare(outer, word, title, body))
		i = end - 1
	}
	return found
}

func (r rubyReader) declare(outer within, keyword, title string, body code) *Definition {
	if keyword == "test" { // Rails makes a method of it.
		title = "test_" + strings.Join(strings.Fields(title), "_")
	}
	if keyword == "def" || rubyTests[keyword] {
		return outer.declare(title, false, body)
	}

	group := outer.declare(title, true, body)
	if r.isMinitest {
		group.Scope = strings.TrimPrefix(outer.scope+"::"+title, "::")
		group.Path = nil
	}
	group.Children = r.blocks(body, inside(group))
	return group
}

// splitRubyBlock takes what follows a keyword, and returns the name or first argument there, and the code of its block.
func splitRubyBlock(c code) (title string, body code) {
	header := 0
	for header < len(c) && !c[header].StartsLine && c.text(header) != "do" && c.text(header) != "{" {
		header = c.closing(header) + 1
	}
	arguments := c.between(0, header)
	if arguments.text(0) == "(" {
		arguments = arguments.between(1, arguments.closing(0))
	}

	if c.text(header) == "do" {
		header++
	}
	return arguments.between(0, arguments.find(0, ",", "<", "(", ";")).asTitle(), c.between(header, len(c))
}
