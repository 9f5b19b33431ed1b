package server_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store/storetest"

	"github.com/klauspost/compress/zstd"
)

func TestTrust(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		plain := client.New(s.url, s.token(model.Rights{Role: model.RoleUpload}))
		for name, change := range map[string]func(*api.UploadIn) *client.Client{
			"a push":          func(*api.UploadIn) *client.Client { return s.admin },
			"a plain token":   func(in *api.UploadIn) *client.Client { in.Body.Trusted = true; return plain },
			"a relayed part":  func(in *api.UploadIn) *client.Client { in.Relayed = true; return s.admin },
			"a dirty tree":    func(in *api.UploadIn) *client.Client { in.Body.Origin.Dirty = true; return s.admin },
			"a pull request":  func(in *api.UploadIn) *client.Client { in.Body.Origin.Event = result.EventPullRequest; return s.admin },
			"a run not of CI": func(in *api.UploadIn) *client.Client { in.Body.Origin.Event = ""; return s.admin },
		} {
			in := api.UploadIn{InSuite: shop, Body: s.part(name, "a")}
			c := change(&in)
			receipt, err := client.Call(t.Context(), c, api.UploadPart, in)
			equal(t, name, fmt.Sprint(receipt.Trusted, err), fmt.Sprint(name == "a push", nil))
		}

		// A pull request's token cannot answer for a trusted job, nor undo its failure.
		p := s.part("r", "a")
		must(s, api.StartPart, api.StartIn{InSuite: shop, Body: api.Start{ID: p.ID, Origin: p.Origin}})
		_, err := client.Call(t.Context(), plain, api.UploadPart, api.UploadIn{InSuite: shop, Body: p})
		equal(t, "finishing it", api.StatusOf(err), http.StatusConflict)
		p.Results[0].Outcome = result.Failed
		s.upload(p)
		if _, err := client.Call(t.Context(), plain, api.UploadPart, api.UploadIn{InSuite: shop, Body: s.part("r", "a")}); err != nil {
			t.Fatal(err)
		}
		equal(t, "replaced", len(must(s, api.GetRun, api.RunIn{InSuite: shop, Run: "r"})[0].Replaced), 0)
	})
}

// TestUploadsAtOnce has two servers take each part twice, while every part brings tests that are new.
func TestUploadsAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		const parts = 20
		location := database(t)
		sites := []*site{newSite(t, location), newSite(t, location)}
		var stored atomic.Int32
		var uploads sync.WaitGroup
		for i := range parts {
			p := sites[0].part("r", "shared:failed", fmt.Sprint("own", i, ":failed"))
			p.Origin.Shard = result.NewShard(i+1, parts)
			for _, s := range sites {
				uploads.Go(func() {
					receipt, err := client.Call(t.Context(), s.admin, api.UploadPart, api.UploadIn{InSuite: shop, Body: p})
					if err != nil {
						t.Error(err)
					} else if !receipt.Duplicate {
						stored.Add(1)
					}
				})
			}
		}
		uploads.Wait()
		equal(t, "parts stored", stored.Load(), parts)
		for _, s := range sites {
			equal(t, "gaps", len(must(s, api.GetRun, api.RunIn{InSuite: shop, Run: "r"})[0].Gaps), 0)
			results := must(s, api.ListResults, api.ListResultsIn{InSuite: shop}).Items
			equal(t, "results", len(results), 2*parts)
			for _, r := range results {
				equal(t, "a result's own failure", r.Attempts[0].Failures[0].Message, r.Name+" broke")
			}
		}
	})
}

func TestSecretsAreNotStored(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		p := s.part("r", "a:failed")
		p.Errors = []result.Error{{Message: "postgres://shop:hunter2@db/shop is down"}}
		p.Results[0].Detail.Attempts[0].Failures[0].Detail = "GET /cart?password=hunter2&page=2"
		s.upload(p)
		_, export := s.send("GET", api.Prefix+"/export", s.secret, nil)
		equal(t, "secrets and marks", fmt.Sprint(strings.Count(export, "hunter2"), strings.Count(export, "[redacted]")), "0 2")
	})
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t, storetest.SQLite(t))
	encoder, _ := zstd.NewWriter(nil)
	mebibyte := encoder.EncodeAll(bytes.Repeat([]byte(" "), 1<<20), nil)
	with := func(change func(*partfile.Part)) []byte { p := s.part("r", "a"); change(p); return marshal(t, p) }
	for _, c := range []struct {
		path, encoding string
		body           []byte
		status         int
		words          string
	}{
		{"parts", "zstd", bytes.Repeat(mebibyte, 1000), 413, "256 MiB once decompressed"},
		{"parts", "", bytes.Repeat([]byte("{"), 4*partfile.MaxResults+1), 413, "objects"},
		{"rules", "", bytes.Repeat([]byte(" "), api.MaxBody+1), 413, "too large"},
		{"parts", "br", []byte("{}"), 415, "gzip or zstd"},
		{"parts", "gzip", []byte("{}"), 400, "not gzip"},
		{"parts", "", with(func(*partfile.Part) {})[:100], 422, "EOF"},
		{"parts", "", []byte("null"), 422, "not a part"},
		{"parts", "", with(func(p *partfile.Part) { p.Version = partfile.Version + 1 }), 422, "upgrade"},
		{"parts", "", with(func(p *partfile.Part) { p.Origin.Suite = "blog" }), 422, "names the suite"},
		{"parts", "", with(func(p *partfile.Part) { p.Results[0].Path = nil }), 422, "no path"},
		{"parts", "", with(func(p *partfile.Part) { p.Origin.Shard = result.Shard{Index: 3, Count: 2} }), 422, "out of range"},
		{"parts", "", with(func(p *partfile.Part) { p.Orderings = []partfile.Ordering{{Order: map[string][]int{"": {1}}}} }), 422, "lacks"},
		{"nothing", "", nil, 404, "openapi.json"},
	} {
		status, text := s.send("POST", api.Prefix+"/suites/shop/"+c.path, s.secret, c.body, "Content-Encoding", c.encoding)
		if status != c.status || !strings.Contains(text, c.words) {
			t.Errorf("got %d %.300s, want %d with %q", status, text, c.status, c.words)
		}
	}
	equal(t, "runs stored", len(must(s, api.ListRuns, api.ListRunsIn{InSuite: shop}).Items), 0)
	status, _ := s.send("GET", api.Prefix+"/suites/shop/failing-tests?brunch=main", s.secret, nil)
	equal(t, "an unknown parameter", status, http.StatusUnprocessableEntity)
}

func TestHealthAndMetrics(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r", "a"))
		_, metrics := s.send("GET", "/metrics", s.secret, nil)
		if want := `sickbay_request_duration_seconds_count{route="POST /api/v1/suites/{suite}/parts",status="200"} 1`; !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
		status, _ := s.send("GET", "/healthz", "", nil)
		equal(t, "health", status, http.StatusOK)
		_ = s.db.Close()
		status, _ = s.send("GET", "/healthz", "", nil)
		equal(t, "health with no database", status, http.StatusServiceUnavailable)
	})
}

func TestRetention(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		runs := func() string {
			return each(must(s, api.ListRuns, api.ListRunsIn{InSuite: shop}).Items, func(r api.Run) string { return fmt.Sprint(r.Key, len(r.Parts)) })
		}
		s.upload(s.part("old", "a:failed"))
		s.upload(s.part("straddling", "a:failed"))
		s.wait(2 * day)
		s.upload(s.part("straddling", "b"))
		late := s.part("late", "a") // retention counts from when it was recorded
		late.Origin.Started = epoch.AddDate(-3, 0, 0)
		s.upload(late)
		s.wait(89 * day)
		s.upload(s.part("new", "a"))
		equal(t, "after 91 days", runs(), "new1 straddling2 late1")

		must(s, api.UpdateSuite, api.UpdateSuiteIn{InSuite: shop, Body: api.SuiteEdit{Settings: api.Settings{RetentionDays: new(0)}}})
		s.wait(1000 * day)
		s.upload(s.part("last", "a"))
		equal(t, "kept for ever", runs(), "last1 new1 straddling2 late1")
	})
}
