package server_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/job/recorder"
)

func ofVariant(variant string, p *partfile.Part) *partfile.Part {
	p.Origin.Variant = variant
	return p
}

// uploadUntrusted stores a part with a token that is not trusted.
func (s *site) uploadUntrusted(p *partfile.Part) {
	s.Helper()
	untrusted := client.New(s.url, s.token(model.Rights{Role: model.RoleUpload}))
	if _, err := client.Call(s.Context(), untrusted, api.UploadPart, api.UploadIn{InSuite: shop, Body: p}); err != nil {
		s.Fatal(err)
	}
}

// listedVerdict returns the history's verdict on a build.
func (s *site) listedVerdict(key string) gate.Decision {
	s.Helper()
	return must(s, api.GetRun, api.RunIn{InSuite: shop, Run: key})[0].BuildVerdict
}

func TestABackdatedPartHidesNoEarlierRun(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("base", "a", "b"))
		s.upload(ofVariant("mac", s.part("base", "a", "b")))
		s.upload(excusing(s.part("short", "a:failed"), "a"))

		backdated := ofVariant("unit", s.part("short", "u"))
		backdated.Origin.Started = s.now().Add(-time.Hour)
		backdated.Origin.Workflow = "another"
		s.uploadUntrusted(backdated)

		equal(t, "in the list", s.listedVerdict("short"), gate.Block)
		reasons := s.gateRun(s.secret, "short", gate.LocalFacts{}).Reasons
		kinds := each(reasons, func(reason gate.Reason) string { return string(reason.Kind) })
		equal(t, "the gate's reasons", kinds, "missing-tests incomplete")
	})
}

func TestABaselineMayStartAfterAnotherVariantOfTheBuild(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(ofVariant("unit", s.part("short", "u")))
		s.upload(s.part("base", "a", "b"))
		s.upload(excusing(s.part("short", "a:failed"), "a"))

		equal(t, "in the list", s.listedVerdict("short"), gate.Block)
		equal(t, "the gate", s.gateRun(s.secret, "short", gate.LocalFacts{}).Decision, gate.Block)
	})
}

func TestTheGateSeesEarlierBuildsThatWereStoredLate(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		linux := s.part("base", "a")
		mac := ofVariant("mac", s.part("base", "a"))
		s.wait(time.Minute)
		storedAfterTheGate := s.part("without-mac", "a")
		s.wait(time.Minute)
		s.upload(s.part("next", "a"))
		s.upload(linux)
		s.upload(mac)

		equal(t, "the gate", s.gateRun(s.secret, "next", gate.LocalFacts{}).Decision, gate.Block)
		equal(t, "once it is told", s.listedVerdict("next"), gate.Block)

		s.wait(time.Minute)
		s.upload(storedAfterTheGate)
		s.uploadUntrusted(s.part("next", "b")) // This has the build judged again.
		equal(t, "after a build that the gate did not see", s.listedVerdict("next"), gate.Block)
	})
}

func TestAPartKeepsWhatItsJobKnewToBeDeleted(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("base", "a", "deleted"))
		pullRequest := func(key string) *partfile.Part {
			p := excusing(s.part(key, "a:failed"), "a")
			p.Origin.Event = result.EventPullRequest
			return p
		}

		own := pullRequest("own")
		key := gate.BaselineKey{Suite: "shop", Variant: "linux"}
		baseline := must(s, api.GetBaseline, api.BaselineIn{InSuite: shop, Body: api.BaselineFor{Origin: own.Origin}})
		job := own.Evidence()
		verdict, _ := gate.JudgeJob(job, gate.Facts{
			Local:     gate.LocalFacts{Checkout: []gate.SourceNote{{Baseline: key, TestID: idOf("deleted"), Gone: true}}},
			Baselines: map[gate.BaselineKey][]gate.Expected{key: baseline.Tests},
		})
		job.Part = verdict.Part
		s.upload(partfile.New(own.ID, job))
		equal(t, "by its job's word", s.listedVerdict("own"), gate.Pass)

		old := pullRequest("old")
		old.Version = 1
		s.upload(old)
		equal(t, "in the first format", s.listedVerdict("old"), gate.Pass)
		equal(t, "a gate checks it all the same", s.gateRun(s.secret, "old", gate.LocalFacts{}).Decision, gate.Block)
		equal(t, "once it is told", s.listedVerdict("old"), gate.Block)

		s.upload(excusing(s.part("trusted", "a:failed"), "a"))
		claim := s.part("trusted", "z")
		claim.Absences = verdict.Absences
		s.uploadUntrusted(claim)
		equal(t, "by an untrusted part's word", s.listedVerdict("trusted"), gate.Block)
	})
}

func TestAnUntrustedPartVoidsNoFactsOfATrustedBuild(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r", "a"))
		s.gateRun(s.secret, "r", gate.LocalFacts{Jobs: new("success failure")})

		s.uploadUntrusted(ofVariant("other", s.part("r", "b")))
		equal(t, "after an untrusted part", s.listedVerdict("r"), gate.Block)
		s.upload(ofVariant("mac", s.part("r", "a")))
		equal(t, "after a trusted part", s.listedVerdict("r"), gate.Pass)
	})
}

func TestAnImportHasLaterBuildsJudgedAgain(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		old := newSite(t, filepath.Join(t.TempDir(), "old.db"))
		old.upload(old.part("base", "a"))
		old.upload(ofVariant("mac", old.part("base", "a")))
		_, export := old.send(http.MethodGet, api.Prefix+"/export", old.secret, nil)

		s.wait(time.Hour)
		s.upload(s.part("next", "a"))
		equal(t, "before the import", s.listedVerdict("next"), gate.Pass)

		_, err := recorder.Connection{Client: s.admin}.ImportExport(t.Context(), strings.NewReader(export))
		equal(t, "the import's error", err, nil)
		equal(t, "after the import", s.listedVerdict("next"), gate.Block)
	})
}

func TestAGateOfOneVariantClearsNoOther(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r", "a"))
		s.upload(ofVariant("mac", s.part("r", "a:failed")))

		onlyLinux := gate.LocalFacts{Variants: []string{"linux"}, OnlyVariants: true}
		equal(t, "the gate", s.gateRun(s.secret, "r", onlyLinux).Decision, gate.Pass)
		equal(t, "in the list", s.listedVerdict("r"), gate.Block)
	})
}
