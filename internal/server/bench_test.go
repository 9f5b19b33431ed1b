package server_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sickbay/internal/client"
	"sickbay/internal/result"
	"sickbay/internal/store/storetest"
	"sickbay/internal/wire"

	"github.com/jackc/pgx/v5"
)

var benchRuns = flag.Int("runs", 500, "how many runs BenchmarkHistory stores; 10000 makes 100 million results")

const benchTests = 10_000

// BenchmarkHistory fills a history over HTTP, from clients in the server's own process, and then
// times queries. The runs are spread over 89 days and 20 branches. docs/storage.md has the figures.
func BenchmarkHistory(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			location := storetest.Kinds[kind](b)
			s := newSite(b, location)
			s.wait(89 * day)
			empty, results := diskUsed(b, location), float64(*benchRuns*benchTests)
			b.ReportMetric(results/fill(b, s).Seconds(), "results/s")
			b.ReportMetric(float64(diskUsed(b, location)-empty)/results, "B/result")

			test := "test.id = " + benchCase(1234).Test().ID()
			timeList(b, s, "tests-7d", wire.ListFailing, wire.ListFailingIn{InSuite: shop}, 0)
			timeList(b, s, "tests-7d-branch", wire.ListFailing, wire.ListFailingIn{InSuite: shop, Branch: "branch-3"}, 0)
			timeList(b, s, "tests-all", wire.ListFailing, wire.ListFailingIn{InSuite: shop, Since: epoch}, 0)
			timeList(b, s, "history-1000", wire.ListResults, wire.ListResultsIn{InSuite: shop, Where: test}, 1000)
			timeList(b, s, "history-all", wire.ListResults, wire.ListResultsIn{InSuite: shop, Where: test}, 0)
			timeList(b, s, "failures-10", wire.ListResults, wire.ListResultsIn{InSuite: shop, Where: "testRun.outcome = fail"}, 10)
			timeAutomations(b, s)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// timeAutomations makes one of the branches the default, and turns automatic quarantine on.
func timeAutomations(b *testing.B, s *site) {
	b.Helper()
	settings := wire.Settings{DefaultBranch: new("branch-0"), Automations: []wire.Automation{byEvidence}}
	must(s, wire.UpdateSuite, wire.UpdateSuiteIn{InSuite: shop, Body: wire.SuiteEdit{Settings: settings}})
	b.ReportMetric(float64(len(must(s, wire.Evaluate, shop).Created)), "rules")
	median(b, "evaluate", 3, func() { must(s, wire.Evaluate, shop) })
	median(b, "health", 3, func() { must(s, wire.ListHealth, wire.ListHealthIn{InSuite: shop}) })
	median(b, "health-1", 21, func() { must(s, wire.ListHealth, wire.ListHealthIn{InSuite: shop, Tests: benchCase(1234).Test().ID()}) })
	median(b, "snapshot", 21, func() {
		must(s, wire.GetSnapshot, wire.SnapshotIn{InSuite: shop, Branch: "branch-3", Variant: "linux"})
	})
}

func benchCase(i int) *wire.Case {
	return &wire.Case{Scope: fmt.Sprintf("com.example.shop.module%d.ServiceTest", i/25), Path: []string{fmt.Sprint("handlesTheOrderOfCustomer", i)}}
}

// fill uploads from four jobs at once. Each result takes up to 5 s, in whole microseconds, and 0.2% fail.
func fill(b *testing.B, s *site) time.Duration {
	b.Helper()
	var next atomic.Int64
	var jobs sync.WaitGroup
	start := time.Now()
	for job := range uint64(4) {
		jobs.Go(func() {
			random, results := rand.New(rand.NewPCG(job, 0)), make([]wire.Result, benchTests)
			for i := range results {
				results[i].Case = *benchCase(i)
			}
			for n := int(next.Add(1)); n <= *benchRuns && !b.Failed(); n = int(next.Add(1)) {
				for i := range results {
					r := &results[i]
					if r.Outcome, r.Micros, r.Detail = result.Passed, random.Int64N(5e6), nil; random.IntN(500) == 0 {
						r.Outcome, r.Detail = result.Failed, &wire.Detail{Attempts: []wire.Attempt{{Micros: r.Micros, Failures: stackTrace(random)}}}
					}
				}
				p := s.part(fmt.Sprint(n))
				p.Results, p.Origin.Branch, p.Origin.Commit = results, fmt.Sprint("branch-", n%20), wire.NewID("", 20)
				p.Origin.Started = epoch.Add(89 * day / time.Duration(*benchRuns) * time.Duration(n))
				if _, err := client.Call(b.Context(), s.admin, wire.UploadPart, wire.UploadIn{InSuite: shop, Body: p}); err != nil {
					b.Error(err)
				}
			}
		})
	}
	jobs.Wait()
	return time.Since(start)
}

// stackTrace returns a failure of some 2 KB, unlike any other.
func stackTrace(random *rand.Rand) []result.Failure {
	message := fmt.Sprintf("expected <%d> but was <%d>", random.IntN(1e6), random.IntN(1e6))
	var trace strings.Builder
	for range 25 {
		class := random.IntN(400)
		fmt.Fprintf(&trace, "\n\tat com.example.shop.module%d.Service%d.handleStep%d(Service%[2]d.java:%[4]d)", class/10, class, random.IntN(10), random.IntN(900))
	}
	return []result.Failure{{Message: message, Detail: "java.lang.AssertionError: " + message + trace.String()}}
}

// diskUsed counts SQLite's write-ahead log, and not PostgreSQL's, which all databases of a server share.
func diskUsed(b *testing.B, location string) (bytes int64) {
	b.Helper()
	if !strings.HasPrefix(location, "postgres") {
		for _, ending := range []string{"", "-wal", "-shm"} {
			if info, err := os.Stat(location + ending); err == nil {
				bytes += info.Size()
			}
		}
		return bytes
	}
	conn, err := pgx.Connect(b.Context(), location)
	if err == nil {
		defer conn.Close(b.Context())
		err = conn.QueryRow(b.Context(), "SELECT pg_database_size(current_database())").Scan(&bytes)
	}
	if err != nil {
		b.Fatal(err)
	}
	return bytes
}

// timeList reports the median time of a list, as a client has it.
func timeList[In, T any, P interface {
	*In
	Turn(string, int)
}](b *testing.B, s *site, name string, op wire.Op[In, wire.Page[T]], in In, most int) {
	b.Helper()
	median(b, name, 21, func() {
		if items, err := client.List[In, T, P](b.Context(), s.admin, op, in, most); err != nil || len(items) == 0 {
			b.Fatalf("%s gave %d items: %v", name, len(items), err)
		}
	})
}

func median(b *testing.B, name string, of int, call func()) {
	b.Helper()
	times := make([]time.Duration, of)
	for i := range times {
		start := time.Now()
		call()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	b.ReportMetric(times[of/2].Seconds()*1000, name+"-ms")
}
