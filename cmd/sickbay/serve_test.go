package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sickbay/internal/client"
	"sickbay/internal/result"
	"sickbay/internal/store/storetest"
	"sickbay/internal/wire"

	"github.com/rogpeppe/go-internal/testscript"
)

// A served is a running "sickbay serve", and what it printed.
type served struct {
	*exec.Cmd
	URL, Token, Link string
}

func startServer(dir string, env []string, log io.Writer, args ...string) (s served, _ error) {
	s.Cmd = exec.CommandContext(context.Background(), "sickbay", append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, args...)...)
	s.Dir, s.Env, s.Stderr = dir, env, log
	out, err := s.StdoutPipe()
	if err == nil {
		err = s.Start()
	}
	if err == nil {
		err = json.NewDecoder(out).Decode(&s)
	}
	return s, err
}

func (s served) kill() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// serve [FLAG...] starts a server on $WORK/server.db, and sets $SICKBAY_URL, and $ADMIN and $LINK to a token and a link if it printed them.
// "! serve" interrupts it, and it must then exit cleanly. Its log is in server.log.
func serve(ts *testscript.TestScript, stop bool, args []string) {
	running, _ := ts.Value("server").(*served)
	if stop {
		ts.Check(running.Process.Signal(os.Interrupt))
		ts.Check(running.Wait())
		return
	}
	work := ts.Getenv("WORK")
	log, err := os.Create(filepath.Join(work, "server.log"))
	ts.Check(err)
	defer log.Close()
	*running, err = startServer(work, []string{"SICKBAY_DB=server.db", "GORACE=atexit_sleep_ms=0", "SICKBAY_ADMIN_TOKEN=" + ts.Getenv("SICKBAY_ADMIN_TOKEN")}, log, args...)
	ts.Check(err)
	ts.Defer(running.kill)
	ts.Setenv("SICKBAY_URL", running.URL)
	ts.Setenv("ADMIN", running.Token)
	ts.Setenv("LINK", running.Link)
}

// TestServesTLS uses the certificate that httptest has for loopback.
func TestServesTLS(t *testing.T) {
	t.Parallel()
	donor, dir := httptest.NewTLSServer(nil), t.TempDir()
	defer donor.Close()
	writeKeyPair(t, dir, donor)
	s, err := startServer(dir, nil, io.Discard, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	if err != nil {
		t.Fatal(err)
	}
	defer s.kill()
	env := []string{"SICKBAY_URL=" + s.URL, "SICKBAY_TOKEN=" + s.Token}
	if out, err := sickbay(t, dir, env, "token", "list"); err == nil || !strings.Contains(out, "certificate") {
		t.Errorf("with an unknown certificate: got %v: %s", err, out)
	}
	if out, err := sickbay(t, dir, append(env, "SSL_CERT_FILE=cert.pem"), "token", "list"); err != nil || !strings.Contains(out, "first admin") {
		t.Errorf("got %v: %s", err, out)
	}
}

func writeKeyPair(t *testing.T, dir string, donor *httptest.Server) {
	t.Helper()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	for name, block := range map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// sickbay runs a command, and returns its output, or if it fails its errors.
func sickbay(t *testing.T, dir string, env []string, args ...string) (string, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sickbay", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append([]string{"SICKBAY_SUITE=shop", "GORACE=atexit_sleep_ms=0"}, env...), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stderr.String(), err
	}
	return stdout.String(), nil
}

// TestManyRecordAtOnce has processes race to make one database, and each record a run that another records too.
func TestManyRecordAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		const runs = 12
		dir, env := t.TempDir(), []string{"SICKBAY_DB=" + database(t)}
		var records sync.WaitGroup
		for run := range runs {
			report := fmt.Sprint(run, ".tap")
			if err := os.WriteFile(filepath.Join(dir, report), fmt.Appendf(nil, "1..2\nnot ok 1 - shared\nnot ok 2 - own%d\n", run), 0o600); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				records.Go(func() {
					if out, err := sickbay(t, dir, env, "record", "--run", report, report); err != nil {
						t.Errorf("%v: %s", err, out)
					}
				})
			}
		}
		records.Wait()
		var tests []wire.Failing
		out, err := sickbay(t, dir, env, "tests", "--json")
		if err := errors.Join(err, json.Unmarshal([]byte(out), &tests)); err != nil || len(tests) != runs+1 {
			t.Fatalf("%v: %s", err, out)
		}
		for _, test := range tests {
			if want := map[bool]int{true: runs, false: 1}[test.Name == "shared"]; test.Executions != want {
				t.Errorf("%s has %d executions, want %d", test.Name, test.Executions, want)
			}
		}
	})
}

// TestServerKilledMidUpload kills a server, time and again, as soon as it acknowledges some of the uploads that it has under way.
func TestServerKilledMidUpload(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database storetest.Database) {
		const parts, size = 30, 300
		env := []string{"SICKBAY_DB=" + database(t), "SICKBAY_ADMIN_TOKEN=for-this-test-only-and-long"}
		acknowledged := make([]bool, parts)
		for round := 1; ; round++ {
			s, err := startServer(t.TempDir(), env, io.Discard)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(s.kill)
			c := client.New(s.URL, "for-this-test-only-and-long")
			stored := countResults(t, c)
			for i, acked := range acknowledged {
				if n := stored[fmt.Sprint(i)]; n != size && (acked || n != 0) {
					t.Fatalf("part %d, acknowledged %v, has %d of %d results", i, acked, n, size)
				}
			}
			if !slices.Contains(acknowledged, false) {
				return
			} else if round > parts {
				t.Fatal("the uploads make no progress")
			}
			uploadAndKill(t, c, s, acknowledged, size, 2*round)
		}
	})
}

func uploadAndKill(t *testing.T, c *client.Client, s served, acknowledged []bool, size, killAfter int) {
	t.Helper()
	var acks atomic.Int32
	var uploads sync.WaitGroup
	for i := range acknowledged {
		p := &wire.Part{Version: wire.PartVersion, Head: wire.Head{ID: fmt.Sprint(i), Origin: result.Origin{Suite: "shop", Run: fmt.Sprint(i), Started: today}}}
		for n := range size {
			p.Results = append(p.Results, wire.Result{Case: wire.Case{Path: []string{fmt.Sprint(n + 10*i)}}, Outcome: result.Passed, Micros: int64(n)})
		}
		if acknowledged[i] {
			continue
		}
		uploads.Go(func() {
			_, err := client.Call(t.Context(), c, wire.UploadPart, wire.UploadIn{InSuite: wire.InSuite{Suite: "shop"}, Body: p})
			if acknowledged[i] = err == nil; err == nil && int(acks.Add(1)) == killAfter {
				_ = s.Process.Kill()
			}
		})
	}
	uploads.Wait()
	s.kill()
}

// countResults returns how many each run has.
func countResults(t *testing.T, c *client.Client) map[string]int {
	t.Helper()
	results, err := client.List(t.Context(), c, wire.ListResults, wire.ListResultsIn{InSuite: wire.InSuite{Suite: "shop"}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, r := range results {
		counts[r.Run]++
	}
	return counts
}
