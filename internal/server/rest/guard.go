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
	if err != nil {
		return ctx, err
	}
	return access.As(ctx, caller), nil
}

// mayBePublic reports whether an operation can be called with no token. Its use case decides whether the suite allows that.
func mayBePublic(operationID string) bool { return operationID == api.GetSnapshot.ID }

// authenticate is a middleware that turns strangers away before their bodies are read. Use cases check all other rights.
func (routes *router) authenticate(c huma.Context, next func(huma.Context)) {
	header := c.Header("Authorization")
	isPublicCall := header == "" && mayBePublic(c.Operation().OperationID)
	if isPublicCall || access.From(c.Context()).Owner {
		next(c)
		return
	}

	ctx, err := Authenticate(c.Context(), routes.tokens, header)
	if err != nil {
		routes.refuse(c, err)
		return
	}
	next(huma.WithContext(c, ctx))
}

// readBulkBody is a middleware that reads a large body within its limits, and passes it on decompressed.
// Only an uploader may make the server spend that much memory.
func (routes *router) readBulkBody(c huma.Context, next func(huma.Context)) {
	if err := access.RequireRole(c.Context(), model.RoleUpload); err != nil {
		routes.refuse(c, err)
		return
	}

	r, w := humago.Unwrap(c)
	err := routes.room.Read(w, r, func(body []byte) error {
		r.Body = io.NopCloser(bytes.NewReader(body))
		next(c)
		return nil
	})
	if err != nil {
		routes.refuse(c, err)
	}
}
