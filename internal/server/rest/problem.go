package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/server/access"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// huma takes these two settings only through variables.
func init() {
	huma.ValidateStrictCasing = true // or "testID" would pass, and then not be read, and the rule would match every test
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		var faults []string
		for _, cause := range causes[:min(len(causes), 10)] {
			if d, ok := errors.AsType[*huma.ErrorDetail](cause); ok { // whose own text would repeat the whole value
				faults = append(faults, fmt.Sprintf("%.100s: %.300s", d.Location, d.Message))
			} else if cause != nil {
				faults = append(faults, cause.Error())
			}
		}
		if faults != nil {
			message += ": " + strings.Join(faults, "; ")
		}
		return api.NewProblem(status, "%s", message)
	}
}

// problem returns what a caller is told of an error. The owner of a local history has no log to read.
func (a *router) problem(ctx context.Context, err error) *api.Problem {
	if api.StatusOf(err) == 0 && access.From(ctx).Owner {
		return api.NewProblem(http.StatusInternalServerError, "%v", err)
	}
	return api.Disclose(ctx, a.log, err)
}

// WriteProblem sends a problem as the response.
func WriteProblem(w http.ResponseWriter, p *api.Problem) {
	data, _ := jsoncodec.Marshal(p) // strings and a number cannot fail
	w.Header().Set("Content-Type", p.ContentType(""))
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(p.Status)
	_, _ = w.Write(data)
}

func (a *router) refuse(c huma.Context, err error) {
	_, w := humago.Unwrap(c)
	WriteProblem(w, a.problem(c.Context(), err))
}
