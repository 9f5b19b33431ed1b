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
	// Suite is for calls that name none.
	Suite string
	// ReadOnly leaves out the tools that change anything.
	ReadOnly bool
	// Protection, if set, returns the protected tests of the checkout's manifest.
	Protection func() *rule.Protection
}

// MaxRequest is the most bytes in a request over HTTP. One may be a batch, so this also bounds the calls that it starts.
const MaxRequest = 64 << 10

const instructions = `sickbay keeps the history of a project's tests, and the rules that quarantine flaky ones.

To fix a flaky test:
1. Pick one with list_flaky_tests, and read how it fails with sample_failures.
2. Read get_triage_notes. If it has none, run the triage command from get_commands, which finds the cause by experiment.
3. Fix that cause, and commit. A retry, a longer wait or a rule is no fix.
4. Run the verify command.
5. Once the fix is verified and merged, run the release command.

A rule only buys time. Create one for a flaky test that blocks people, and never to make your own change pass. A broken test shows a real defect.

` + notice

// Serve talks to one agent, a message to a line, until its input or ctx ends. It calls connect for each call of a tool.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, o Options, connect func() (*client.Client, error)) error {
	s := newServer(o, func(*sdk.CallToolRequest) (*client.Client, error) { return connect() })
	err := s.Run(ctx, &sdk.IOTransport{Reader: in, Writer: leftOpen{out}, MaxLineLength: api.MaxBody})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is a usual way for an agent to end it
	}
	return err
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// Handler serves the tools over HTTP, and passes each request's bearer token on to api.
// It keeps no sessions, so any of several servers can take any request.
func Handler(api http.Handler, o Options) http.Handler {
	s := sync.OnceValue(func() *sdk.Server {
		return newServer(o, func(r *sdk.CallToolRequest) (*client.Client, error) {
			_, token, _ := strings.Cut(r.Extra.Header.Get("Authorization"), " ")
			return client.OfHandler(api, token), nil
		})
	})
	return http.NewCrossOriginProtection().Handler(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s() }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxRequest, PropagateRequestCancellation: true,
		// It would refuse all that a proxy on the same machine forwards. A page that rebinds a name to loopback has no token.
		DisableLocalhostProtection: true,
	}))
}

func newServer(o Options, connect func(*sdk.CallToolRequest) (*client.Client, error)) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "sickbay", Version: cmp.Or(o.Version, "unknown")}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // the list never changes, so no one need listen
	})
	s.AddReceivingMiddleware(boundErrors)
	addTools(toolbox{s, o, connect})
	return s
}
