package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"tenon.invalid/tenon/tenonv1"
)

// Tool is a function that the model may call. Make one with [NewTool].
type Tool struct {
	declaration *tenonv1.Tool
	run         func(ctx context.Context, arguments string) (any, error)
	err         error
}

// ToolOption changes how a tool is declared.
type ToolOption func(*tenonv1.Tool)

// NeedsApproval pauses the run before each call, until a person agrees.
func NeedsApproval() ToolOption {
	return func(tool *tenonv1.Tool) { tool.Approval = tenonv1.Approval_APPROVAL_REQUIRED }
}

// Idempotent says that a call may safely be repeated.
func Idempotent() ToolOption {
	return func(tool *tenonv1.Tool) { tool.Idempotent = true }
}

// Timeout limits one call. The default is 60 seconds.
func Timeout(limit time.Duration) ToolOption {
	return func(tool *tenonv1.Tool) { tool.Timeout = durationpb.New(limit) }
}

// NewTool declares a function whose arguments are the fields of In; struct{} means none.
//
// Each call has its own goroutine. Its context ends when the call times out or the run ends, and
// holds a [Call]. An error's text goes to the model.
func NewTool[In, Out any](
	name, description string, function func(context.Context, In) (Out, error), options ...ToolOption,
) Tool {
	schema, err := jsonSchema(reflect.TypeFor[In]())
	declaration := &tenonv1.Tool{Name: name, Description: description, InputSchemaJson: schema}
	for _, option := range options {
		option(declaration)
	}
	run := func(ctx context.Context, arguments string) (any, error) {
		input, err := readJSON[In](arguments)
		if err != nil {
			return nil, err
		}
		return function(ctx, input)
	}
	return Tool{declaration, run, err}
}

// Call is what a tool knows beyond its arguments.
type Call struct {
	// Values is the run's context, which the model neither sees nor sets. Do not change it.
	Values map[string]string
	// IdempotencyKey is the same whenever this one call is sent again.
	IdempotencyKey string
}

type callKey struct{}

// CallFrom reads the context that a tool was given.
func CallFrom(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

type toolbox struct {
	declarations []*tenonv1.Tool
	byName       map[string]Tool
}

func newToolbox(tools []Tool) (toolbox, error) {
	box := toolbox{byName: map[string]Tool{}}
	for _, tool := range tools {
		if tool.run == nil {
			return box, errors.New("tenon: a Tool must be made by NewTool")
		}
		name := tool.declaration.Name
		if tool.err != nil {
			return box, fmt.Errorf("%w, in the arguments of %s", tool.err, name)
		}
		if _, taken := box.byName[name]; taken {
			return box, fmt.Errorf("tenon: two tools are named %s", name)
		}
		box.byName[name] = tool
		box.declarations = append(box.declarations, tool.declaration)
	}
	return box, nil
}

// call returns the result as JSON, or else words for the model.
func (b toolbox) call(ctx context.Context, name, arguments string, call Call) (result, failure string) {
	tool, ok := b.byName[name]
	if !ok {
		return "", "there is no tool named " + name
	}
	// The goroutine is ours, so the application could not recover for itself.
	defer func() {
		if reason := recover(); reason != nil {
			slog.ErrorContext(ctx, "tenon: a tool panicked", "tool", name, "panic", reason, "stack", string(debug.Stack()))
			failure = "the tool failed"
		}
	}()
	value, err := tool.run(context.WithValue(ctx, callKey{}, call), arguments)
	if err == nil {
		result, err = writeJSON(value)
	}
	if err != nil {
		return "", cmp.Or(strings.ToValidUTF8(err.Error(), "\uFFFD"), "the tool failed")
	}
	return result, ""
}
