// Package compat holds what the edges for other vendors' clients share. Those are in the packages below it.
package compat

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net/http"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/bodylimit"
	"sickbay/internal/server/services"
)

// An Edge has the use cases, which check rights.
type Edge struct {
	Services services.Services
	log      *slog.Logger
	room     bodylimit.Room
}

// New returns one whose uploads share a room with the API's.
func New(all services.Services, log *slog.Logger, room bodylimit.Room) Edge {
	return Edge{Services: all, log: log, room: room}
}

// A Call is a request from a known caller.
type Call struct {
	*http.Request
	Writer http.ResponseWriter
}

// Authenticate returns the call of whoever has a token.
func (e Edge) Authenticate(w http.ResponseWriter, r *http.Request, secret string) (Call, error) {
	caller, err := e.Services.Access.Authenticate(r.Context(), secret)
	return Call{r.WithContext(access.As(r.Context(), caller)), w}, err
}

// WithBody returns what use makes of a large body, which only an uploader to the suite may send.
func (e Edge) WithBody(c Call, suite string, use func(body []byte) (any, error)) (reply any, err error) {
	if err := access.Require(c.Context(), model.RoleUpload, suite); err != nil {
		return nil, err
	}
	err = e.room.Read(c.Writer, c.Request, func(body []byte) (err error) {
		reply, err = use(body)
		return err
	})
	return reply, err
}

// Decode reads a body of JSON.
func Decode(body []byte, value any) error {
	if err := jsoncodec.Unmarshal(body, value); err != nil {
		return api.NewProblem(http.StatusBadRequest, "the body is not the JSON that this call takes: %.300v", err)
	}
	return nil
}

// Decode reads a small body of JSON.
func (c Call) Decode(value any) error {
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Body, api.MaxBody))
	if err != nil {
		return api.NewProblem(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return Decode(body, value)
}

// Form returns the fields and files of a multipart body, or nil for a body of another type. It writes nothing to disk.
func (c Call) Form(body []byte) (map[string][]byte, error) {
	const mostFields = 1000
	kind, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		return nil, nil
	}
	fields, form := map[string][]byte{}, multipart.NewReader(bytes.NewReader(body), params["boundary"])
	for len(fields) < mostFields {
		field, err := form.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // one that wraps it means that the form is cut short
			return fields, nil
		case err == nil && fields[field.FormName()] != nil:
			return nil, refusal.Invalid("the form has the field %.40q twice; send each report by itself", field.FormName())
		case err == nil:
			fields[field.FormName()], err = io.ReadAll(field)
		}
		if err != nil {
			return nil, api.NewProblem(http.StatusBadRequest, "the form could not be read: %.300v", err)
		}
	}
	return nil, refusal.Invalid("the form has %d fields or more; send fewer tags", mostFields)
}

// Problem returns what a caller is told of an error.
func (e Edge) Problem(ctx context.Context, err error) *api.Problem {
	return api.Disclose(ctx, e.log, err)
}

// Reply sends a value of plain data as JSON.
func Reply(w http.ResponseWriter, status int, value any) {
	data, _ := jsoncodec.Marshal(value)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}
