package comments

import (
	goscanner "go/scanner"
	"go/token"
	"strings"

	"sickbay/internal/core/lazy"
)

var (
	goDirective = lazy.Regexp(`^(//go:|//line |/\*line |//export |//extern |//\s*\+build)`)
	goOutput    = lazy.Regexp(`(?i)^/[/*]\s*(unordered )?output:`)
)

// stripGo returns a Go file's tokens, and reports whether it could tell the comments from the code.
func stripGo(name, text string) (string, bool) {
	var lexer goscanner.Scanner
	lexer.Init(token.NewFileSet().AddFile(name, -1, len(text)), []byte(text), nil, goscanner.ScanComments)

	var code strings.Builder
	inOutput := false
	for {
		_, kind, literal := lexer.Scan()
		switch {
		case kind == token.EOF:
			return code.String(), lexer.ErrorCount == 0
		case kind == token.STRING && literal == `"C"`:
			return "", false // With cgo, a comment may be a program in C.
		case kind == token.COMMENT:
			// An example's output goes on to the end of its comments.
			inOutput = inOutput || strings.HasSuffix(name, "_test.go") && goOutput().MatchString(literal)
			if inOutput || goDirective().MatchString(literal) {
				code.WriteString(literal + "\n")
			}
		case kind.IsLiteral():
			inOutput = false
			code.WriteString(literal + "\n")
		default:
			inOutput = false
			code.WriteString(kind.String() + "\n")
		}
	}
}
