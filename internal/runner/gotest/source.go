package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sickbay/internal/result"
)

// A source is a package as "go list" knows it.
type source struct {
	ImportPath, Dir           string
	TestGoFiles, XTestGoFiles []string
	Error                     *struct{ Err string }

	tests   map[string]int
	slashed []string        // string literals with a slash, as they would start a subtest's name
	methods map[string]bool // which suite libraries run as subtests
	// unparsed means that tests may be missing, for a syntax error or syntax that is newer than sickbay.
	unparsed bool
}

// sources lists the command's packages. A green run with no skip rules never needs them.
func (s *session) sources(ctx context.Context) ([]*source, error) {
	if s.listed != nil {
		return s.listed, nil
	}
	out, err := s.ask(ctx, "list", slices.Concat(s.args.typed(listFlags...),
		[]string{"-e", "-find", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,Error"}, s.packages)...)
	if err != nil {
		return nil, err
	}
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		src := &source{}
		if err := list.Decode(src); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		s.listed = append(s.listed, src)
	}
	return s.listed, nil
}

// declared returns how often the package's test files declare each test. It
// can be twice, since packages p and p_test run as one.
func (src *source) declared() map[string]int {
	if src.tests != nil {
		return src.tests
	}
	src.tests, src.methods = map[string]int{}, map[string]bool{}
	for _, name := range slices.Concat(src.TestGoFiles, src.XTestGoFiles) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(src.Dir, name), nil, parser.SkipObjectResolution)
		if src.unparsed = src.unparsed || err != nil; file == nil {
			continue // go test will say what is wrong with it
		}
		for node := range ast.Preorder(file) {
			if l, ok := node.(*ast.BasicLit); ok && l.Kind == token.STRING && strings.Contains(l.Value, "/") {
				src.slashed = append(src.slashed, strings.ReplaceAll(l.Value[1:], " ", "_"))
			}
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
				src.methods[f.Name.Name] = true
			} else if ok && testName().MatchString(f.Name.Name) && f.Name.Name != "TestMain" {
				src.tests[f.Name.Name]++
			}
		}
	}
	return src.tests
}

// mayExtend reports whether another subtest may be named as this one is, and then a slash
// and more. go test would take it for a part of this one, and skip it too.
func (src *source) mayExtend(path []string) bool {
	for i := 1; i < len(path); i++ {
		title := strings.Join(path[i:], "/") + "/"
		if slices.ContainsFunc(src.slashed, func(literal string) bool { return strings.HasPrefix(literal, title) }) {
			return true
		}
	}
	return false
}

var testName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(Test|Example|Fuzz)($|[^\p{Ll}])`) })

// consult settles from the source what a unit's events leave open.
func (src *source) consult(u *result.Unit) {
	u.Remarks = slices.DeleteFunc(u.Remarks, func(m result.Remark) bool { return m.Place != "" && src.onlyLogs(m.Place) })
	for _, r := range u.Results {
		if len(r.Path) == 1 && r.Fails() && src.declared()[r.Title()] > 1 {
			u.Errors = append(u.Errors, result.Error{
				Scope:   u.Name,
				Message: r.Name() + " is declared both in the package and in its _test package, and go test cannot tell the two apart; rename one",
			})
		}
	}
}

var logCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(defer )?(t|tb|f)\.Logf?\(`) })

// onlyLogs reports whether the line at a place such as "cart_test.go:12" is a plain call of t.Log.
func (src *source) onlyLogs(place string) bool {
	colon := strings.LastIndexByte(place, ':')
	number, _ := strconv.Atoi(place[colon+1:])
	text, _ := os.ReadFile(filepath.Join(src.Dir, filepath.Base(place[:colon])))
	lines := bytes.Split(text, []byte("\n"))
	return number > 0 && number <= len(lines) && logCall().Match(lines[number-1])
}
