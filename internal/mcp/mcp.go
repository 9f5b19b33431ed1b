// Package mcp gives coding agents a history as tools of the Model Context Protocol.
// Each tool calls the API as any other client does, so it has its token's rights and no more.
package mcp

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/rule"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Options are what the tools need beyond a client.
type Options struct {
	Version string
	Now     func() time.Time
	Log     *slog.Logger
	// Suite is the suite of calls that name none.
	Suite string
	// ReadOnly leaves out the tools that change anything.
	ReadOnly bool
	// Protection, if set, returns the protected tests of the checkout's manifest.
	Protection func() *rule.Protection
}

// MaxRequest is the most bytes in a request over HTTP.
// A request may be a batch, so this also bounds the calls that it starts.
const MaxRequest = 64 << 10

const instructions = `sickbay keeps the history of a project's tests, and the rules that quarantine flaky ones.

To fix a flaky test:
1. Pick one with list_flaky_tests, and read how it fails with sample_failures.
2. Read get_triage_notes. If it has none, run the triage command from get_commands, which finds the cause by experiment.
3. Fix that cause, and commit. A retry, a longer wait or a rule is no fix.
4. Run the verify command.
5. Once the fix is verified and merged, run the release command.

A rule only buys time. Create one for a flaky test that blocks people, and never to make your own change pass. ` +
	"A broken test shows a real defect.\n\n" + untrustedNotice

// A connector returns the API client through which one call of a tool reaches the history.
type connector func(*sdk.CallToolRequest) (*client.Client, error)

// Serve talks to one agent, a message to a line, until its input or ctx ends. It calls connect for each call of a tool.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, options Options, connect func() (*client.Client, error)) error {
	server := newServer(options, func(*sdk.CallToolRequest) (*client.Client, error) { return connect() })
	transport := &sdk.IOTransport{Reader: in, Writer: nopCloser{Writer: out}, MaxLineLength: api.MaxBody}

	err := server.Run(ctx, transport)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is a usual way for an agent to end it
	}
	return err
}

// A nopCloser keeps the SDK from closing a stream that belongs to the caller.
type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// Handler serves the tools over HTTP, and passes each request's bearer token on to the API's handler.
// It keeps no sessions, so any of several servers can take any request.
func Handler(apiHandler http.Handler, options Options) http.Handler {
	var connect connector = func(request *sdk.CallToolRequest) (*client.Client, error) {
		_, token, _ := strings.Cut(request.Extra.Header.Get("Authorization"), " ")
		return client.OfHandler(apiHandler, token), nil
	}
	// The tools' schemas take time to build, so that waits for the first agent.
	server := sync.OnceValue(func() *sdk.Server { return newServer(options, connect) })

	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server() }, &sdk.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		MaxRequestBodyBytes:          MaxRequest,
		PropagateRequestCancellation: true,
		// That protection would refuse all that a proxy on the same machine forwards.
		// It is not needed, since a page that rebinds a name to loopback has no token.
		DisableLocalhostProtection: true,
	})
	return http.NewCrossOriginProtection().Handler(handler)
}

func newServer(options Options, connect connector) *sdk.Server {
	identity := &sdk.Implementation{Name: "sickbay", Version: cmp.Or(options.Version, "unknown")}
	server := sdk.NewServer(identity, &sdk.ServerOptions{
		Instructions: instructions,
		// The list of tools never changes, so no agent need listen for changes.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(trimErrors)
	addTools(toolbox{server: server, options: options, connect: connect})
	return server
}
