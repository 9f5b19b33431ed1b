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
	"strings"
	"sync"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/server/store/storetest"

	"github.com/rogpeppe/go-internal/testscript"
)

// A served is a running "sickbay serve", and what it printed.
type served struct {
	*exec.Cmd
	URL, Token, Link string
}

func startServer(dir string, env []string, log io.Writer, args ...string) (served, error) {
	cmd := exec.CommandContext(context.Background(), "sickbay", append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, log
	return start(cmd)
}

func start(cmd *exec.Cmd) (s served, _ error) {
	s.Cmd = cmd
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
// "! serve" interrupts it, and it must then exit cleanly. Its log is in server.log, and $SERVER_NOW sets its clock.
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
	*running, err = startServer(work, []string{"SICKBAY_DB=server.db", "NOW=" + ts.Getenv("SERVER_NOW"), "GORACE=atexit_sleep_ms=0", "SICKBAY_ADMIN_TOKEN=" + ts.Getenv("SICKBAY_ADMIN_TOKEN")}, log, args...)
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
		var tests []api.Failing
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
