package server_test

import (
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/result"
)

func TestASecondUploadAddsOnlyItsConsent(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		first := s.part("1", "a:failed", "z")
		first.Proof = result.Unconsented
		s.upload(first)

		second := s.part("1", "a:passed", "z")
		second.ID = first.ID
		second.Proof = result.ReportsAlone
		s.upload(second)

		stored := must(s, api.GetPart, api.PartIn{InSuite: shop, ID: first.ID})
		equal(t, "the proof", stored.Proof, result.ReportsAlone)
		equal(t, "the failures", stored.Counts.Failed, 1)
	})
}
