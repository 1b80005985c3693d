package tenon

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tenon.invalid/tenon/tenonv1"
)

// Error is a failed run. Kind says why, and a getter such as GetStructuredOutput gives the details.
// If the daemon gave no reason, the RunError has only a Message.
type Error struct {
	*tenonv1.RunError
	Code   codes.Code
	status *status.Status
}

func (e *Error) Error() string { return fmt.Sprintf("tenon: %v: %s", e.Code, e.Message) }

// GRPCStatus lets status.Code and status.FromError read the error.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Is matches context.Canceled and context.DeadlineExceeded.
func (e *Error) Is(target error) bool {
	return target == context.Canceled && e.Code == codes.Canceled ||
		target == context.DeadlineExceeded && e.Code == codes.DeadlineExceeded
}

// newError prefers sent, the stream's error event, which unlike the trailer is never shortened.
func newError(failure error, sent *tenonv1.RunError) *Error {
	state := status.Convert(failure)
	for _, detail := range state.Details() {
		if trailer, ok := detail.(*tenonv1.RunError); ok && sent == nil {
			sent = trailer
		}
	}
	if sent == nil {
		sent = &tenonv1.RunError{Message: state.Message()}
	}
	return &Error{RunError: sent, Code: state.Code(), status: state}
}

// OutputTypeError is an answer that fits the schema, but that the output type could not read: its
// own UnmarshalJSON refused it, for example.
type OutputTypeError struct {
	Response *tenonv1.Response
	Err      error
}

func (e *OutputTypeError) Error() string {
	return "tenon: the answer does not fit its type: " + e.Err.Error()
}

func (e *OutputTypeError) Unwrap() error { return e.Err }
