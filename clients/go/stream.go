package tenon

import (
	"context"
	"errors"
	"io"
	"iter"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tenon.invalid/tenon/tenonv1"
)

// Stream is a run in progress. Local tools start as it is read, so read it with Events or Outcome,
// from one goroutine. Steer may be called from any.
type Stream[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	call    tenonv1.AgentService_ConverseClient
	sending sync.Mutex

	tools toolbox
	// Stops each call that the daemon still waits for, by its id.
	running map[string]context.CancelFunc

	last    *tenonv1.RunEvent
	outcome *Outcome[T]
	err     error
}

// Stream starts a run. Any failure, even to start, comes from [Stream.Outcome].
func (a *Agent[T]) Stream(ctx context.Context, request *Request) *Stream[T] {
	if a.err != nil {
		return &Stream[T]{err: a.err}
	}
	s := &Stream[T]{tools: a.tools, running: map[string]context.CancelFunc{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	var err error
	if s.call, err = a.client.agents.Converse(s.ctx); err == nil {
		start := &tenonv1.ConverseStart{Run: a.complete(request), Tools: a.tools.declarations}
		err = s.send(&tenonv1.ConverseRequest{Input: &tenonv1.ConverseRequest_Start{Start: start}})
	}
	// After io.EOF, the reason is the next thing to be read.
	if err != nil && err != io.EOF {
		s.end(err)
	}
	return s
}

// Events yields what happens before the outcome. Leaving the loop early cancels the run.
func (s *Stream[T]) Events() iter.Seq[*tenonv1.RunEvent] {
	return func(yield func(*tenonv1.RunEvent) bool) {
		// Deferred, so that a panic in the loop's body hangs up too.
		defer s.end(status.FromContextError(context.Canceled).Err())
		for event := s.next(); event != nil && yield(event); event = s.next() {
		}
	}
}

// Outcome skips any unread events, and returns what [Agent.Run] would.
func (s *Stream[T]) Outcome() (*Outcome[T], error) {
	for s.next() != nil {
	}
	return s.outcome, s.err
}

// Steer adds a user message before the model's next turn.
func (s *Stream[T]) Steer(text string) error {
	err := s.send(&tenonv1.ConverseRequest{Input: &tenonv1.ConverseRequest_Steer{Steer: text}})
	if err == io.EOF {
		return errors.New("tenon: the run has ended")
	}
	return err
}

func (s *Stream[T]) ended() bool { return s.outcome != nil || s.err != nil }

// next returns nil once the run has ended.
func (s *Stream[T]) next() *tenonv1.RunEvent {
	for !s.ended() {
		event, err := s.call.Recv()
		if err != nil {
			s.end(err)
			break
		}
		switch kind := event.Event.(type) {
		case nil: // A kind that this client does not know.
		case *tenonv1.RunEvent_Response, *tenonv1.RunEvent_Interaction, *tenonv1.RunEvent_Blocked,
			*tenonv1.RunEvent_Error:
			s.last = event
		case *tenonv1.RunEvent_ToolRequest:
			s.startTool(kind.ToolRequest)
		case *tenonv1.RunEvent_ToolResult:
			// If the tool is still running, it has timed out.
			if stop, ok := s.running[kind.ToolResult.CallId]; ok {
				delete(s.running, kind.ToolResult.CallId)
				stop()
			}
			return event
		default:
			return event
		}
	}
	return nil
}

func (s *Stream[T]) end(reason error) {
	if s.ended() {
		return
	}
	s.cancel()
	switch {
	case s.last != nil && s.last.GetError() == nil:
		s.outcome, s.err = newOutcome[T](s.last)
	case reason == io.EOF:
		s.err = newError(status.Error(codes.Internal, "the stream ended without an outcome"), nil)
	default:
		s.err = newError(reason, s.last.GetError())
	}
}

func (s *Stream[T]) startTool(request *tenonv1.ToolRequest) {
	if s.ctx.Err() != nil {
		return
	}
	call := request.GetCall()
	ctx, stop := context.WithCancel(s.ctx)
	s.running[call.GetId()] = stop
	go func() {
		info := Call{Values: request.Context, IdempotencyKey: request.IdempotencyKey}
		value, failure := s.tools.call(ctx, call.GetName(), call.GetArgumentsJson(), info)
		if ctx.Err() != nil {
			return
		}
		result := &tenonv1.ToolResult{CallId: call.GetId(), Outcome: &tenonv1.ToolResult_ResultJson{ResultJson: value}}
		if failure != "" {
			result.Outcome = &tenonv1.ToolResult_Error{Error: failure}
		}
		// A failed send ends the stream, and the reader learns why.
		_ = s.send(&tenonv1.ConverseRequest{Input: &tenonv1.ConverseRequest_ToolResult{ToolResult: result}})
	}()
}

func (s *Stream[T]) send(request *tenonv1.ConverseRequest) error {
	if s.call == nil {
		return io.EOF
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.call.Send(request)
}
