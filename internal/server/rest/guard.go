package rest

import (
	"bytes"
	"context"
	"io"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Authenticate returns a context with the caller whose token is in an Authorization header.
func Authenticate(ctx context.Context, tokens access.Service, header string) (context.Context, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ctx, access.ErrAnonymous
	}
	caller, err := tokens.Authenticate(ctx, strings.TrimSpace(secret))
	return access.As(ctx, caller), err
}

// authenticate turns strangers away before their bodies are read. Use cases check the rest.
func (a *router) authenticate(c huma.Context, next func(huma.Context)) {
	header := c.Header("Authorization")
	if access.From(c.Context()).Owner || header == "" && c.Operation().OperationID == api.GetSnapshot.ID {
		next(c)
		return
	}
	ctx, err := Authenticate(c.Context(), a.tokens, header)
	if err != nil {
		a.refuse(c, err)
		return
	}
	next(huma.WithContext(c, ctx))
}

// inflate reads a bulk body within its limits.
func (a *router) inflate(c huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(c)
	err := access.RequireRole(c.Context(), model.RoleUpload)
	if err == nil {
		err = a.room.Read(w, r, func(body []byte) error {
			r.Body = io.NopCloser(bytes.NewReader(body))
			next(c)
			return nil
		})
	}
	if err != nil {
		a.refuse(c, err)
	}
}
