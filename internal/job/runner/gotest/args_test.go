package gotest

import (
	"strings"
	"testing"
)

func TestOverridesGoWhereTheGoCommandReadsThem(t *testing.T) {
	for typed, want := range map[string]string{
		"":                               "-json PKG",
		"-v ./a ./b -run X -count=2":     "-run X -count=2 -json PKG",
		"-C dir -test.skip X --race ./a": "-C dir -test.skip X --race -json PKG",
		"./a -args -v ./b":               "-json PKG -args -v ./b",
		"./a -update -v":                 "-json PKG -update",
		"-db postgres -short":            "-short -json PKG -db postgres",
		"./a -v extra -run X":            "-json PKG extra -run X",
		"./a -args -x -test.skip Slow":   "-test.skip Slow -json PKG -args -x",
		"-run -v ./a":                    "-run -v -json PKG",
	} {
		if got := strings.Join(parseArguments(strings.Fields(typed)).with([]string{"PKG"}, "-json"), " "); got != want {
			t.Errorf("go test %s\n got %s\nwant %s", typed, got, want)
		}
	}
}

func TestSkipPattern(t *testing.T) {
	for _, c := range []struct{ users, names, want string }{
		{"", "T/a+b[1]", `^T$/^a\+b\[1\]$`},
		{"", "T/a/deep T/a", `^T$/^a$|^T$/^a$/^deep$`},
		{"Slow|T/(x|y/z)/deep", "T/a", `Slow|^T$/^a$|T/(x|y/z)/deep`},
		{`[|/]\|x`, "T", `[|/]\|x|^T$`},
	} {
		if got := skipPattern(c.users, strings.Fields(c.names)); got != c.want {
			t.Errorf("skipPattern(%q, %q) = %s, want %s", c.users, c.names, got, c.want)
		}
	}
}

func TestAccepts(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./...": true, "/usr/local/go/bin/go -C dir test": true, "go1.26.8 test": true, "go -C=test test": true,
		"gotestsum": true, "go tool gotestsum -f dots": true, "go run gotest.tools/gotestsum@v1.13.0 -- ./...": true,
		"go vet test": false, "go": false, "make test": false, "gotestsum --raw-command -- ./run.sh": false,
	} {
		args := strings.Fields(command)
		if got := (Runner{}).Accepts(args) || (Gotestsum{}).Accepts(args); got != want {
			t.Errorf("%s: accepted = %t, want %t", command, got, want)
		}
	}
}
