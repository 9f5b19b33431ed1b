package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
)

// A Problem is a refusal, in the form of RFC 9457. Its detail says what to do.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus returns the status of the response that carries the problem.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType returns the type of that response.
func (*Problem) ContentType(string) string { return "application/problem+json" }

// NewProblem returns a problem with any status.
func NewProblem(status int, format string, args ...any) *Problem {
	return &Problem{status, http.StatusText(status), fmt.Sprintf(format, args...)}
}

// Invalid refuses a request that can never succeed.
func Invalid(format string, args ...any) error {
	return NewProblem(http.StatusUnprocessableEntity, format, args...)
}

// NotFound refuses a request for something that is not there.
func NotFound(format string, args ...any) error {
	return NewProblem(http.StatusNotFound, format, args...)
}

// Conflict refuses a request that does not fit what is stored.
func Conflict(format string, args ...any) error {
	return NewProblem(http.StatusConflict, format, args...)
}

// StatusOf returns the status of the problem that err is, or 0 if it is none.
func StatusOf(err error) int {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Status
	}
	return 0
}

// Disclose returns what a caller is told of an error. A database's own words are for whoever runs it, so they go to the log.
func Disclose(ctx context.Context, log *slog.Logger, err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "a request failed", "error", err)
	}
	return NewProblem(http.StatusInternalServerError, "the server could not do that; its log says why")
}
