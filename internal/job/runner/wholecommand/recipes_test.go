package wholecommand_test

import (
	"strings"
	"testing"

	"sickbay/internal/job/runner/wholecommand"
)

func TestAdviceFitsTheRunner(t *testing.T) {
	for command, want := range map[string]string{
		"vendor/bin/phpunit tests":                  "--log-junit",
		"php -d memory_limit=1G vendor/bin/phpunit": "--log-junit",
		"dotnet test Shop.sln":                      "--logger trx",
		"cypress run --browser chrome":              "[hash]",
		"dotnet build":                              "a runner that it does not know",
	} {
		if got := wholecommand.Advice([][]string{strings.Fields(command)}); !strings.Contains(got, want) {
			t.Errorf("%s: the advice is %q, which lacks %q", command, got, want)
		}
	}
}
