// Package refusal holds the errors by which a history turns a request down.
// They say what kind of refusal it is, and know nothing of HTTP. Package api gives each kind its status.
package refusal

import (
	"errors"
	"fmt"
)

// A Cause says why a request was refused, and so whether it is worth making again.
type Cause uint8

// The causes. The zero value is for an error that is no refusal, such as a fault of the database.
const (
	// CauseInvalid is for a request that can never succeed.
	CauseInvalid Cause = iota + 1
	// CauseNotFound is for a request for something that is not there.
	CauseNotFound
	// CauseConflict is for a request that does not fit what is stored.
	CauseConflict
	// CauseOutdated is for an edit of something that has changed since the caller read it.
	CauseOutdated
	// CauseUnidentified is for a caller who has no credential that works.
	CauseUnidentified
	// CauseForbidden is for a caller who lacks the right.
	CauseForbidden
	// CauseUnavailable is for a request that may succeed if it is made again.
	CauseUnavailable
)

// An Error is a refusal. Its message is for the caller, and says what to do.
type Error struct {
	Cause   Cause
	Message string
}

func (e *Error) Error() string { return e.Message }

// CauseOf returns the cause of the refusal that err is or wraps, or 0 if it is none.
func CauseOf(err error) Cause {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Cause
	}
	return 0
}

func refuse(cause Cause, format string, args ...any) error {
	return &Error{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses a request that can never succeed.
func Invalid(format string, args ...any) error { return refuse(CauseInvalid, format, args...) }

// NotFound refuses a request for something that is not there.
func NotFound(format string, args ...any) error { return refuse(CauseNotFound, format, args...) }

// Conflict refuses a request that does not fit what is stored.
func Conflict(format string, args ...any) error { return refuse(CauseConflict, format, args...) }

// Outdated refuses an edit of something that has changed since the caller read it.
func Outdated(format string, args ...any) error { return refuse(CauseOutdated, format, args...) }

// Unidentified refuses a caller who has no credential that works.
func Unidentified(format string, args ...any) error {
	return refuse(CauseUnidentified, format, args...)
}

// Forbidden refuses a caller who lacks the right.
func Forbidden(format string, args ...any) error { return refuse(CauseForbidden, format, args...) }

// Unavailable refuses a request that may succeed if it is made again.
func Unavailable(format string, args ...any) error { return refuse(CauseUnavailable, format, args...) }
