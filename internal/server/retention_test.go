package server_test

import (
	"net/http"
	"testing"

	"sickbay/internal/api"
)

func (s *site) testNames() string {
	s.Helper()
	return each(must(s, api.ListTests, api.ListTestsIn{InSuite: shop}).Items, func(t api.Test) string { return t.Name })
}

func TestAnUploadFreesTheTestsOfExpiredRuns(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "gone", "ruled", "stays"))
		s.rule(api.NewRule{Target: api.Target{TestID: idOf("ruled")}})
		s.wait(60 * day)
		s.upload(s.part("r2", "stays:failed"))
		equal(t, "the tests while the first run is kept", s.testNames(), "gone ruled stays")

		s.wait(31 * day)
		s.upload(s.part("r3", "new", "stays"))
		equal(t, "the tests after it", s.testNames(), "ruled stays new")
		failures := must(s, api.ListResults, api.ListResultsIn{InSuite: shop, Where: "testRun.outcome = fail"}).Items
		equal(t, "the failures", each(failures, func(r api.Sample) string { return r.Name + " in " + r.Run }), "stays in r2")
	})
}

func TestASuiteAtItsLimitTakesNewTestsAgain(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.db.LimitCases(4)
		s.upload(s.part("r1", "a", "b", "c"))
		s.wait(60 * day)
		s.upload(s.part("r2", "c", "d"))
		refused(s, api.UploadPart, api.UploadIn{InSuite: shop, Body: s.part("r3", "d", "e")},
			http.StatusUnprocessableEntity, "suite set --retention-days")

		// No chore runs here, as in a history with no server.
		s.wait(31 * day)
		s.upload(s.part("r3", "d", "e"))
		equal(t, "the tests", s.testNames(), "c d e")
	})
}
