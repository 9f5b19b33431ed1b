package rest

import (
	"context"
	"io"
	"net/http"

	"sickbay/internal/api"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

func operation[In, Out any](a *router, op api.Op[In, Out]) huma.Operation {
	o := huma.Operation{OperationID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, MaxBodyBytes: api.MaxBody}
	o.RejectUnknownQueryParameters = true // a mistyped filter must not look like an answer
	if op.ID == api.GetSnapshot.ID {
		o.Security = []map[string][]string{{"token": {}}, {}}
	}
	if op.Bulk {
		// Its use case checks it. Doing so against the schema would take several times as long as storing it.
		o.SkipValidateBody, o.MaxBodyBytes, o.BodyReadTimeout, o.Middlewares = true, -1, -1, huma.Middlewares{a.inflate}
		o.Description = "The body may have a Content-Encoding of gzip or zstd."
	}
	return o
}

func add[In, Out any](a *router, o huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	a.routes = append(a.routes, route{o.Method + " " + o.Path, func(h huma.API) { huma.Register(h, o, handler) }})
}

// A useCase is a method of a service.
type useCase[In, Out any] = func(context.Context, In) (Out, error)

type response[Out any] struct{ Body Out }

func handle[In, Out any](a *router, op api.Op[In, Out], useCase func(context.Context, In) (Out, error)) {
	add(a, operation(a, op), func(ctx context.Context, in *In) (*response[Out], error) {
		out, err := useCase(ctx, *in)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &response[Out]{out}, nil
	})
}

func stream(a *router, op api.Op[struct{}, api.Stream], contentType string, useCase func(context.Context, struct{}) (api.Stream, error)) {
	o := operation(a, op)
	o.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: {}}}}
	add(a, o, func(ctx context.Context, in *struct{}) (*huma.StreamResponse, error) {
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

// shown gives the API's form to the answer of a use case that returns a value of package model.
func shown[In, Model, Out any](call useCase[In, Model], show func(Model) Out) useCase[In, Out] {
	return func(ctx context.Context, in In) (Out, error) {
		answer, err := call(ctx, in)
		return show(answer), err
	}
}

// eachShown is shown for a use case that returns a page of such values.
func eachShown[In, Model, Out any](list useCase[In, api.Page[Model]], show func(Model) Out) useCase[In, api.Page[Out]] {
	return shown(list, func(page api.Page[Model]) api.Page[Out] {
		return api.Page[Out]{Items: api.Each(page.Items, show), Next: page.Next}
	})
}
