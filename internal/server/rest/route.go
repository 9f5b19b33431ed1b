package rest

import (
	"context"
	"io"
	"net/http"

	"sickbay/internal/api"
	"sickbay/internal/server/services"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// A route is one operation, ready to be registered with huma.
type route struct {
	// pattern is the operation's method and path, as http.ServeMux takes them.
	pattern  string
	register func(huma.API)
}

// A useCase is a method of a service.
type useCase[In, Out any] = func(context.Context, In) (Out, error)

// A response is how huma takes an answer that is to be sent as JSON.
type response[Out any] struct{ Body Out }

// handle adds the route of an operation that answers with JSON.
func handle[In, Out any](routes *router, op api.Op[In, Out], call useCase[In, Out]) {
	addRoute(routes, describe(routes, op), func(ctx context.Context, in *In) (*response[Out], error) {
		var out Out
		answer := func(ctx context.Context) (err error) {
			out, err = call(ctx, *in)
			return err
		}

		var err error
		if op.Method == http.MethodGet || op.Repeatable {
			err = services.UntilConsistent(ctx, answer)
		} else {
			err = answer(ctx)
		}
		if err != nil {
			return nil, routes.problem(ctx, err)
		}
		return &response[Out]{Body: out}, nil
	})
}

// stream adds the route of an operation whose answer is too large to hold, and so is sent as it is written.
func stream(routes *router, op api.Op[struct{}, api.Stream], contentType string, call useCase[struct{}, api.Stream]) {
	operation := describe(routes, op)
	operation.Responses = map[string]*huma.Response{
		"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: {}}},
	}

	addRoute(routes, operation, func(ctx context.Context, in *struct{}) (*huma.StreamResponse, error) {
		write, err := call(ctx, *in)
		if err != nil {
			return nil, routes.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(c huma.Context) {
			_, w := humago.Unwrap(c)
			w.Header().Set("Content-Type", contentType)
			routes.sendStream(ctx, w, write)
		}}, nil
	})
}

// sendStream sends a stream, and makes sure that the client learns of any failure on the way.
func (routes *router) sendStream(ctx context.Context, w http.ResponseWriter, write api.Stream) {
	out := &countingWriter{Writer: w}
	err := write(out)
	if err == nil {
		return
	}

	problem := routes.problem(ctx, err) // This logs a fault, even one that can no longer be sent.
	if out.written > 0 {
		// The status has gone out, so breaking the connection is the one way left to say that the body is not whole.
		panic(http.ErrAbortHandler)
	}
	WriteProblem(w, problem)
}

type countingWriter struct {
	io.Writer
	written int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.written += len(p)
	return c.Writer.Write(p)
}

// describe returns an operation in huma's form, from which both its checks and its OpenAPI entry follow.
func describe[In, Out any](routes *router, op api.Op[In, Out]) huma.Operation {
	operation := huma.Operation{
		OperationID:  op.ID,
		Method:       op.Method,
		Path:         op.Path,
		Summary:      op.Summary,
		MaxBodyBytes: api.MaxBody,
		// A mistyped filter must not look like an answer.
		RejectUnknownQueryParameters: true,
	}
	if mayBePublic(op.ID) {
		// In OpenAPI, an empty alternative means that no credential is needed.
		operation.Security = []map[string][]string{{tokenScheme: {}}, {}}
	}

	if op.Bulk {
		const unlimited = -1 // readBulkBody has limits of its own.
		operation.Description = "The body may have a Content-Encoding of gzip or zstd."
		operation.Middlewares = huma.Middlewares{routes.readBulkBody}
		operation.MaxBodyBytes = unlimited
		operation.BodyReadTimeout = unlimited
		// The use case checks the body. Doing so against the schema would take several times as long as storing it.
		operation.SkipValidateBody = true
	}
	return operation
}

func addRoute[In, Out any](routes *router, operation huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	routes.all = append(routes.all, route{
		pattern:  operation.Method + " " + operation.Path,
		register: func(humaAPI huma.API) { huma.Register(humaAPI, operation, handler) },
	})
}

// shown gives the API's form to the answer of a use case that returns a value of package model.
func shown[In, Model, Out any](call useCase[In, Model], show func(Model) Out) useCase[In, Out] {
	return func(ctx context.Context, in In) (Out, error) {
		answer, err := call(ctx, in)
		if err != nil {
			var none Out
			return none, err
		}
		return show(answer), nil
	}
}

// eachShown is shown for a use case that returns a page of such values.
func eachShown[In, Model, Out any](list useCase[In, api.Page[Model]], show func(Model) Out) useCase[In, api.Page[Out]] {
	return shown(list, func(page api.Page[Model]) api.Page[Out] {
		return api.Page[Out]{Items: api.Each(page.Items, show), Next: page.Next}
	})
}
