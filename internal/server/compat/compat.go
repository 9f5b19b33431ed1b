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

// An Edge is what each vendor's routes work with: the services, which check rights, and the limits on large bodies.
type Edge struct {
	Services services.Services
	log      *slog.Logger
	room     bodylimit.Room
}

// New returns an edge whose uploads share a room with the API's.
func New(all services.Services, log *slog.Logger, room bodylimit.Room) Edge {
	return Edge{Services: all, log: log, room: room}
}

// A Call is a request from a known caller.
type Call struct {
	*http.Request
	Writer http.ResponseWriter
}

// Authenticate returns a request as the call of whoever has a token.
func (e Edge) Authenticate(w http.ResponseWriter, r *http.Request, secret string) (Call, error) {
	caller, err := e.Services.Access.Authenticate(r.Context(), secret)
	if err != nil {
		return Call{Request: r, Writer: w}, err
	}
	return Call{Request: r.WithContext(access.As(r.Context(), caller)), Writer: w}, nil
}

// WithBody reads a large body, which only an uploader to the suite may send, and returns the reply that use makes of it.
func (e Edge) WithBody(c Call, suite string, use func(body []byte) (any, error)) (any, error) {
	if err := access.Require(c.Context(), model.RoleUpload, suite); err != nil {
		return nil, err
	}
	var reply any
	err := e.room.Read(c.Writer, c.Request, func(body []byte) (err error) {
		reply, err = use(body)
		return err
	})
	return reply, err
}

// Decode reads JSON into value. Its error is a refusal that the caller can be shown.
func Decode(body []byte, value any) error {
	if err := jsoncodec.Unmarshal(body, value); err != nil {
		return api.NewProblem(http.StatusBadRequest, "the body is not the JSON that this call takes: %.300v", err)
	}
	return nil
}

// Decode reads the call's body, which must be small, as JSON.
func (c Call) Decode(value any) error {
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Body, api.MaxBody))
	if err != nil {
		return api.NewProblem(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return Decode(body, value)
}

// maxFormFields is how many fields it takes for a form to be refused.
const maxFormFields = 1000

// Form returns the fields and files of a multipart body, or nil for a body of another type. It writes nothing to disk.
func (c Call) Form(body []byte) (map[string][]byte, error) {
	mediaType, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if mediaType != "multipart/form-data" {
		return nil, nil
	}

	form := multipart.NewReader(bytes.NewReader(body), params["boundary"])
	fields := map[string][]byte{}
	for len(fields) < maxFormFields {
		field, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // an error that only wraps it means that the form is cut short
			return fields, nil
		}
		if err != nil {
			return nil, errUnreadableForm(err)
		}

		name := field.FormName()
		if fields[name] != nil {
			return nil, refusal.Invalid("the form has the field %.40q twice; send each report by itself", name)
		}
		fields[name], err = io.ReadAll(field)
		if err != nil {
			return nil, errUnreadableForm(err)
		}
	}
	return nil, refusal.Invalid("the form has %d fields or more; send fewer tags", maxFormFields)
}

func errUnreadableForm(cause error) error {
	return api.NewProblem(http.StatusBadRequest, "the form could not be read: %.300v", cause)
}

// Problem returns what a caller is told of an error. The cause of a fault goes to the log.
func (e Edge) Problem(ctx context.Context, err error) *api.Problem {
	return api.Disclose(ctx, e.log, err)
}

// Reply sends a value of plain data as JSON.
func Reply(w http.ResponseWriter, status int, value any) {
	data, _ := jsoncodec.Marshal(value) // Plain data cannot fail.
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}
