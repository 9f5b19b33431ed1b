package experiment

import (
	"strings"
	"testing"
)

func TestFilesThatSetTheTestsUp(t *testing.T) {
	for file, isSetUp := range map[string]bool{
		"uv.lock": true, "web/package-lock.json": true, "dev-requirements.txt": true, "requirements/ci.txt": true,
		".github/workflows/test.yml": true, "Gemfile.lock": true,
		"go.sum": false, "pom.xml": false, "shop/cart.py": false, "docs/requirements.md": false,
	} {
		if got := firstSetUpFile([]string{"README.md", file}) != ""; got != isSetUp {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestCommandsThatMightRunTheChangedCode(t *testing.T) {
	for command, isDoubted := range map[string]bool{
		"tox -e py": true, "pip install -e .": true, "npx playwright test": true, "./mvnw test -pl cart": true,
		"mvn test -pl cart -am": false, "python -m pytest": false, "go test ./...": false,
	} {
		if doubt := doubtOfCommands([][]string{strings.Fields(command)}); (doubt != "") != isDoubted {
			t.Errorf("%s: the doubt is %q", command, doubt)
		}
	}
}
