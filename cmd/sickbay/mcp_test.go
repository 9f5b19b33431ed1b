package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/cli"
	"sickbay/internal/core/model"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An mcpAgent is the SDK's client, on the standard streams of "sickbay mcp". Anything else on them would break its session.
type mcpAgent struct {
	*testing.T
	*sdk.ClientSession
}

func startAgent(t *testing.T, dir string, env []string, flags ...string) mcpAgent {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sickbay", append([]string{"mcp"}, flags...)...)
	cmd.Dir, cmd.Env = dir, append([]string{"SICKBAY_SUITE=shop", "GORACE=atexit_sleep_ms=0"}, env...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return mcpAgent{t, session}
}

// leave closes the command's input, at which it must exit 0.
func (a mcpAgent) leave() {
	a.Helper()
	if err := a.Close(); err != nil {
		a.Error(err)
	}
}

func (a mcpAgent) expect(tool, arguments string, ok bool, words string) {
	a.Helper()
	r, err := a.CallTool(a.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.Fatalf("%s: %v", tool, err)
	}
	if text := r.Content[0].(*sdk.TextContent).Text; r.IsError == ok || !strings.Contains(text, words) {
		a.Errorf("%s: got %s, want success %v with %q", tool, text, ok, words)
	}
}

// agentProject returns a folder with a report in which a test fails, and a function that runs a command there.
func agentProject(t *testing.T) (string, func(env []string, args ...string) string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "report.tap"), []byte("1..2\nok 1 - total\nnot ok 2 - coupon\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, func(env []string, args ...string) string {
		t.Helper()
		out, err := sickbay(t, dir, env, args...)
		if err != nil {
			t.Fatalf("%v: %v: %s", args, err, out)
		}
		return out
	}
}

const muteCoupon = `{"test": "coupon", "project": "*", "branch": "*", "reason": "Flakes"}`

func TestMCPOnALocalHistory(t *testing.T) {
	t.Parallel()
	dir, run := agentProject(t)
	a := startAgent(t, dir, []string{"USER=ada"}, "--json")
	defer a.leave()
	a.expect("sample_failures", `{}`, false, "is not there yet")
	if _, err := os.Stat(filepath.Join(dir, ".sickbay")); err == nil {
		t.Error("reading made a history")
	}
	run(nil, "record", "report.tap")
	a.expect("sample_failures", `{}`, true, `"name":"coupon"`)
	a.expect("list_suites", `{}`, true, `"default":true`)
	a.expect("create_rule", muteCoupon, true, `"status":"active"`)
	run(nil, "gate", "--trust-reports", "--exit-code", "1", "report.tap")
	if log := run(nil, "suite", "audit"); !strings.Contains(log, "ada through MCP") {
		t.Errorf("the audit log is %s", log)
	}

	reader := startAgent(t, dir, nil, "--read-only")
	defer reader.leave()
	reader.expect("list_rules", `{}`, true, `"reason":"Flakes"`)
	for tool, err := range reader.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Errorf("--read-only has %v: %v", tool, err)
		}
	}
}

func TestMCPOnAServer(t *testing.T) {
	t.Parallel()
	dir, run := agentProject(t)
	s, err := startServer(dir, nil, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer s.kill()
	with := func(token string) []string { return []string{"SICKBAY_URL=" + s.URL, "SICKBAY_TOKEN=" + token} }
	run(with(s.Token), "record", "report.tap")
	for _, role := range model.Roles {
		var made api.CreatedToken
		if err := json.Unmarshal([]byte(run(with(s.Token), "token", "create", "--role", string(role), "--json")), &made); err != nil {
			t.Fatal(err)
		}
		a := startAgent(t, dir, with(made.Secret))
		a.expect("get_test_history", `{"test": "coupon"}`, true, `"outcome":"failed"`)
		if role.Includes(model.RoleManage) {
			a.expect("create_rule", muteCoupon, true, "("+made.ID+") through MCP")
		} else {
			a.expect("create_rule", muteCoupon, false, "needs the role manage")
		}
		a.leave()
	}
	a := startAgent(t, dir, with(""))
	defer a.leave()
	a.expect("list_suites", `{}`, false, "set SICKBAY_TOKEN")
}

func TestMCPKeepsErrorsOffItsOutput(t *testing.T) {
	t.Parallel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sickbay", "mcp", "--json", "--suite-id", "shop")
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.TempDir(), []string{"GORACE=atexit_sleep_ms=0"}, strings.NewReader("help\n"), &stdout, &stderr
	exit, _ := errors.AsType[*exec.ExitError](cmd.Run())
	if exit == nil || exit.ExitCode() != cli.ExitError || stdout.Len() > 0 || !strings.Contains(stderr.String(), "MCP client broke") {
		t.Errorf("got %v, with the output %q and the errors %q", exit, &stdout, &stderr)
	}
}
