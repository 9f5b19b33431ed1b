package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"sickbay/internal/access"
	"sickbay/internal/wire"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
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
func (a *api) authenticate(c huma.Context, next func(huma.Context)) {
	header := c.Header("Authorization")
	if access.From(c.Context()).Owner || header == "" && c.Operation().OperationID == wire.GetSnapshot.ID {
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

const (
	bulkReadTimeout = 2 * time.Minute
	// maxObjects bounds the memory that a body can ask for: an empty object takes 3 bytes to send, and 200 to hold.
	maxObjects = 4 * wire.MaxResults
)

// inflate reads a bulk body within its limits. A slow sender holds only what it has sent; the wait for room comes after.
func (a *api) inflate(c huma.Context, next func(huma.Context)) {
	r, _ := humago.Unwrap(c)
	var body []byte
	err := access.RequireRole(c.Context(), wire.RoleUpload)
	if err == nil && r.ContentLength > wire.MaxBulkBody {
		err = tooLarge("as sent", wire.MaxBulkBody)
	}
	if err == nil {
		_ = c.SetReadDeadline(time.Now().Add(bulkReadTimeout))
		body, err = readAtMost(r.Body, "as sent", wire.MaxBulkBody)
	}
	if err != nil {
		a.refuse(c, err)
		return
	}
	select {
	case a.bulk <- struct{}{}:
		defer func() { <-a.bulk }()
	case <-c.Context().Done():
		a.refuse(c, c.Context().Err())
		return
	}
	if body, err = decompress(body, c.Header("Content-Encoding")); err == nil && bytes.Count(body, []byte("{")) > maxObjects {
		err = wire.NewProblem(http.StatusRequestEntityTooLarge, "the body has more than %d objects; shard the suite", maxObjects)
	}
	if err != nil {
		a.refuse(c, err)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	next(c)
}

func tooLarge(when string, limit int) error {
	return wire.NewProblem(http.StatusRequestEntityTooLarge, "the body is over %d MiB %s; shard the suite", limit>>20, when)
}

func readAtMost(r io.Reader, when string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	switch {
	case len(data) > limit, errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, tooLarge(when, limit)
	case err != nil:
		return nil, wire.NewProblem(http.StatusBadRequest, "the body could not be read %s: %v", when, err)
	}
	return data, nil
}

func decompress(body []byte, encoding string) ([]byte, error) {
	const when = "once decompressed"
	switch encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		r, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, wire.NewProblem(http.StatusBadRequest, "the body is not gzip: %v", err)
		}
		return readAtMost(r, when, wire.MaxBulkJSON)
	case "zstd":
		var frame zstd.Header
		if frame.Decode(body) == nil && frame.FrameContentSize > wire.MaxBulkJSON { // most say so themselves
			return nil, tooLarge(when, wire.MaxBulkJSON)
		}
		r, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(wire.MaxBulkBody))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return readAtMost(r, when, wire.MaxBulkJSON)
	}
	return nil, wire.NewProblem(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q; use gzip or zstd", encoding)
}
