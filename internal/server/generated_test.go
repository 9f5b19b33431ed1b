package server_test

import (
	"fmt"
	"testing"

	"sickbay/internal/core/model"
)

func TestPagesKeepAGeneratedNameAsOneTest(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, s *site) {
		for build := range 6 {
			outcome := "passed"
			if build == 2 {
				outcome = "failed"
			}
			s.upload(s.part(fmt.Sprint(build), fmt.Sprintf("port 4%d:%s", build, outcome), fmt.Sprint("user", build), "port 80"))
		}
		b := s.signedIn(model.RoleRead)

		generated := b.open("/suites/shop").section("Generated names")
		generated.lists("td a", "port …", "user…")
		generated.row("port …").has(cells{"Health": "flaky", "Builds": "6"})
		generated.row("user…").has(cells{"Health": "healthy", "Builds": "6"})
		b.open(testPage("port 41")).section("Health").says("new in each of 6 builds")
	})
}
