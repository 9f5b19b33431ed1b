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
	// Without this, "testID" would pass for "testId" and then not be read, and the rule would match every test.
	huma.ValidateStrictCasing = true
	huma.NewError = newHumaProblem
}

// newHumaProblem gives one of huma's own errors, such as a body that does not fit its schema, the API's form.
func newHumaProblem(status int, message string, causes ...error) huma.StatusError {
	const maxCauses = 10

	var faults []string
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			// A detail's own text would repeat the whole value.
			faults = append(faults, fmt.Sprintf("%.100s: %.300s", detail.Location, detail.Message))
		} else if cause != nil {
			faults = append(faults, cause.Error())
		}
	}
	if len(faults) > 0 {
		message += ": " + strings.Join(faults, "; ")
	}
	return api.NewProblem(status, "%s", message)
}

// problem returns what a caller is told of an error.
// The cause of a fault goes only to the log, but the owner of a local history has no log to read, and so is told.
func (routes *router) problem(ctx context.Context, err error) *api.Problem {
	isFault := api.StatusOf(err) == 0
	if isFault && access.From(ctx).Owner {
		return api.NewProblem(http.StatusInternalServerError, "%v", err)
	}
	return api.Disclose(ctx, routes.log, err)
}

// WriteProblem sends a problem as the response.
func WriteProblem(w http.ResponseWriter, problem *api.Problem) {
	data, _ := jsoncodec.Marshal(problem) // Strings and a number cannot fail.
	w.Header().Set("Content-Type", problem.ContentType(""))
	if problem.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(problem.Status)
	_, _ = w.Write(data)
}

// refuse ends a request, from a middleware, with an error.
func (routes *router) refuse(c huma.Context, err error) {
	_, w := humago.Unwrap(c)
	WriteProblem(w, routes.problem(c.Context(), err))
}
