package tenon

import (
	"context"

	"google.golang.org/protobuf/reflect/protoreflect"

	"tenon.invalid/tenon/tenonv1"
)

// Request starts or resumes a run. The Agent supplies Target and OutputSchema unless they are set.
type Request = tenonv1.RunRequest

// Agent is one of the daemon's agents, with an output type and local tools. Its schemas are
// generated once, so keep it. It is safe for concurrent use.
//
// T is a type that encoding/json reads, or a pointer to a protobuf message. With string no schema
// is sent, and the output is the agent's text, or its JSON if it has a schema of its own.
type Agent[T any] struct {
	client *Client
	id     string
	schema *tenonv1.SchemaSource
	tools  toolbox
	// What is wrong with T or with a tool. Every run returns it.
	err error
}

// NewAgent names a configured or registered agent. An empty id means the daemon's only one.
func NewAgent[T any](client *Client, id string, tools ...Tool) *Agent[T] {
	agent := &Agent[T]{client: client, id: id}
	if agent.schema, agent.err = outputSchema[T](); agent.err == nil {
		agent.tools, agent.err = newToolbox(tools)
	}
	return agent
}

// Outcome is how a run ended. Exactly one of its three pointers is set.
type Outcome[T any] struct {
	RunID    string
	Response *Response[T]
	// Interaction waits for a person. Continue the run with [Resume].
	Interaction *tenonv1.Interaction
	// Blocked names the guardrail that stopped the run.
	Blocked *tenonv1.Blocked
}

// Response is a finished answer.
type Response[T any] struct {
	*tenonv1.Response
	Output T
}

// Run runs the agent to its end. A failed run is an [*Error]. Cancelling ctx hangs up, which ends
// any run that is not durable.
func (a *Agent[T]) Run(ctx context.Context, request *Request) (*Outcome[T], error) {
	if a.err != nil {
		return nil, a.err
	}
	if len(a.tools.declarations) > 0 {
		return a.Stream(ctx, request).Outcome()
	}
	reply, err := a.client.agents.Run(ctx, a.complete(request))
	if err != nil {
		return nil, newError(err, nil)
	}
	return newOutcome[T](reply)
}

// complete leaves the caller's request as it is, and does not copy its attachments.
func (a *Agent[T]) complete(request *Request) *Request {
	if request.GetResume() != nil {
		return request
	}
	full := new(Request)
	request.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		full.ProtoReflect().Set(field, value)
		return true
	})
	if full.Target == nil && a.id != "" {
		full.Target = &tenonv1.RunRequest_AgentId{AgentId: a.id}
	}
	if full.OutputSchema == nil {
		full.OutputSchema = a.schema
	}
	return full
}

// ending is a RunResponse, or a stream's last RunEvent.
type ending interface {
	GetRunId() string
	GetResponse() *tenonv1.Response
	GetInteraction() *tenonv1.Interaction
	GetBlocked() *tenonv1.Blocked
}

func newOutcome[T any](end ending) (*Outcome[T], error) {
	outcome := &Outcome[T]{RunID: end.GetRunId(), Interaction: end.GetInteraction(), Blocked: end.GetBlocked()}
	if response := end.GetResponse(); response != nil {
		output, err := readOutput[T](response)
		if err != nil {
			return nil, &OutputTypeError{Response: response, Err: err}
		}
		outcome.Response = &Response[T]{response, output}
	}
	return outcome, nil
}
