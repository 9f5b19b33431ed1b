// Package api serves the operations of package wire over HTTP. Each is one call to a use case.
package api

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"runtime"
	"time"

	"sickbay/internal/access"
	"sickbay/internal/history"
	"sickbay/internal/quarantine"
	"sickbay/internal/store"
	"sickbay/internal/transfer"
	"sickbay/internal/wire"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json/jsontext"
)

type api struct {
	huma.API
	tokens access.Service
	log    *slog.Logger
	// bulk has room for the large bodies that may be in memory at once.
	bulk chan struct{}
}

// Mount adds the API's routes, and its OpenAPI document, to mux.
func Mount(mux *http.ServeMux, db *store.Store, now func() time.Time, log *slog.Logger) {
	a := &api{
		API: humago.New(mux, config()), tokens: access.Service{Store: db, Now: now}, log: log,
		bulk: make(chan struct{}, 2*runtime.GOMAXPROCS(0)),
	}
	a.UseMiddleware(a.authenticate)
	runs := history.Service{Store: db, Now: now}
	rules := quarantine.Service{Service: runs}
	whole := transfer.Service{Store: db, Now: now}

	handle(a, wire.StartPart, runs.Start)
	handle(a, wire.UploadPart, runs.Upload)
	handle(a, wire.GetPart, runs.Part)
	handle(a, wire.ListRuns, runs.Runs)
	handle(a, wire.GetRun, runs.Run)
	handle(a, wire.GetBaseline, runs.Baseline)
	handle(a, wire.GetSnapshot, runs.Snapshot)

	handle(a, wire.ListTests, rules.Tests)
	handle(a, wire.ListFailing, runs.Failing)
	handle(a, wire.ListResults, runs.Results)
	handle(a, wire.EditLabels, runs.EditLabels)
	handle(a, wire.SetState, rules.SetState)

	handle(a, wire.CreateRule, rules.Create)
	handle(a, wire.PreviewRule, rules.Preview)
	handle(a, wire.ListRules, rules.List)
	handle(a, wire.GetRule, rules.Get)
	handle(a, wire.DeactivateRule, rules.Deactivate)

	handle(a, wire.ListSuites, rules.Suites)
	handle(a, wire.GetSuite, rules.Suite)
	handle(a, wire.UpdateSuite, rules.UpdateSuite)
	handle(a, wire.ListAudit, a.tokens.Audit)
	handle(a, wire.CreateToken, a.tokens.Create)
	handle(a, wire.ListTokens, a.tokens.List)
	handle(a, wire.RevokeToken, a.tokens.Revoke)

	handle(a, wire.Import, whole.Import)
	stream(a, wire.Export, "application/jsonl", whole.Export)
	stream(a, wire.Backup, "application/vnd.sqlite3", whole.Backup)

	mux.HandleFunc(wire.Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, wire.NewProblem(http.StatusNotFound, "the API has no operation %s %.200q; see %s/openapi.json", r.Method, r.URL.Path, wire.Prefix))
	})
}

func config() huma.Config {
	c := huma.DefaultConfig("sickbay", "1")
	c.OpenAPIPath = wire.Prefix + "/openapi"
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil // the page of docs would load scripts from elsewhere
	format := huma.Format{Unmarshal: wire.Unmarshal, Marshal: func(w io.Writer, value any) error {
		data, err := wire.Marshal(value)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}}
	c.Formats = map[string]huma.Format{"application/json": format, "json": format}
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[wire.Item]())
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}

func operation[In, Out any](a *api, op wire.Op[In, Out]) huma.Operation {
	o := huma.Operation{OperationID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, MaxBodyBytes: wire.MaxBody}
	o.RejectUnknownQueryParameters = true // a mistyped filter must not look like an answer
	if op.ID == wire.GetSnapshot.ID {
		o.Security = []map[string][]string{{"token": {}}, {}}
	}
	if op.Bulk {
		// Its use case checks it. Doing so against the schema would take several times as long as storing it.
		o.SkipValidateBody, o.MaxBodyBytes, o.BodyReadTimeout, o.Middlewares = true, -1, -1, huma.Middlewares{a.inflate}
		o.Description = "The body may have a Content-Encoding of gzip or zstd."
	}
	return o
}

type response[Out any] struct{ Body Out }

func handle[In, Out any](a *api, op wire.Op[In, Out], useCase func(context.Context, In) (Out, error)) {
	huma.Register(a, operation(a, op), func(ctx context.Context, in *In) (*response[Out], error) {
		out, err := useCase(ctx, *in)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &response[Out]{out}, nil
	})
}

func stream(a *api, op wire.Op[struct{}, wire.Stream], contentType string, useCase func(context.Context, struct{}) (wire.Stream, error)) {
	o := operation(a, op)
	o.Responses = map[string]*huma.Response{
		"200":     {Description: "OK", Content: map[string]*huma.MediaType{contentType: {}}},
		"default": a.OpenAPI().Paths[wire.Import.Path].Post.Responses["default"],
	}
	huma.Register(a, o, func(ctx context.Context, in *struct{}) (*huma.StreamResponse, error) {
		write, err := useCase(ctx, *in)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			_, w := humago.Unwrap(c)
			w.Header().Set("Content-Type", contentType)
			out := &countingWriter{Writer: w}
			if err := write(out); err != nil {
				problem := a.problem(ctx, err)
				if out.written > 0 {
					panic(http.ErrAbortHandler) // the one way left to say that what was sent is not the whole
				}
				WriteProblem(w, problem)
			}
		}}, nil
	})
}

type countingWriter struct {
	io.Writer
	written int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.written += len(p)
	return c.Writer.Write(p)
}
