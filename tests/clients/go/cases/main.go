// The cases of ../../test_go_and_java.py. For each line {"case", "address"} it prints {"value"} or
// {"error"}.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"os"
	"time"

	"tenon.invalid/tenon"
	"tenon.invalid/tenon/tenonv1"
)

type box[T any] struct {
	Value T `json:"value"`
}

type node struct {
	Size   int8             `json:"size"`
	ID     int64            `json:"id"`
	Colour string           `json:"colour" jsonschema:"enum=RED,enum=GREEN"`
	At     time.Time        `json:"at"`
	Counts map[string]int32 `json:"counts"`
	Note   *string          `json:"note,omitempty"`
	Next   *node            `json:"next"`
}

type pointerBox = box[*int]

func ownTypes(client *tenon.Client) (any, error) {
	type outer = box[netip.Addr]
	type box[T any] struct {
		Other T `json:"other"`
	}
	return output[struct {
		A outer
		B box[netip.Addr]
		C pointerBox
		D any
	}](client)
}

type picky struct{}

func (*picky) UnmarshalJSON([]byte) error { return errors.New("never good enough") }

var hello = &tenon.Request{Prompt: "Hello."}

func output[T any](client *tenon.Client, tools ...tenon.Tool) (value T, err error) {
	outcome, err := tenon.NewAgent[T](client, "", tools...).Run(context.Background(), hello)
	if err != nil {
		return value, err
	}
	return outcome.Response.Output, nil
}

func tool(name string, work func(context.Context) any, options ...tenon.ToolOption) tenon.Tool {
	return tenon.NewTool(name, "", func(ctx context.Context, _ struct{}) (any, error) { return work(ctx), nil }, options...)
}

func trouble(client *tenon.Client) (string, error) {
	stopped := make(chan any, 1)
	return output[string](client,
		tool("slow", func(ctx context.Context) any {
			<-ctx.Done()
			stopped <- "stopped"
			return "late"
		}, tenon.Timeout(time.Second)),
		tool("watch", func(context.Context) any { return <-stopped }),
		tool("crash", func(context.Context) any { panic("secret") }),
		tool("message", func(context.Context) any { return &tenonv1.Question{Text: "a < b"} }))
}

func steer(client *tenon.Client) (any, error) {
	var stream *tenon.Stream[string]
	nudge := tool("nudge", func(context.Context) any { return stream.Steer("In French.") })
	stream = tenon.NewAgent[string](client, "", nudge).Stream(context.Background(), hello)
	outcome, err := stream.Outcome()
	if err != nil {
		return nil, err
	}
	return []any{outcome.Response.Output, stream.Steer("Too late.") == nil}, nil
}

func do(name, address string) (any, error) {
	if name == "serve" {
		_, err := tenon.ServeTools(address)
		return "serving", err
	}
	client, err := tenon.NewClient(tenon.Options{Address: address})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	switch name {
	case "node":
		return output[node](client)
	case "own_types":
		return ownTypes(client)
	case "protobuf":
		message, err := output[*tenonv1.Interaction](client)
		return []any{message.GetId(), message.GetUsage().GetInputTokens()}, err
	case "nested_protobuf":
		return output[box[*tenonv1.Usage]](client)
	case "picky":
		_, err := output[picky](client)
		if refused, ok := errors.AsType[*tenon.OutputTypeError](err); ok {
			return refused.Response.OutputJson, nil
		}
		return nil, err
	case "trouble":
		return trouble(client)
	case "steer":
		return steer(client)
	}
	return nil, errors.New("no such case")
}

func main() {
	var line struct{ Case, Address string }
	for input := json.NewDecoder(os.Stdin); input.Decode(&line) == nil; {
		value, err := do(line.Case, line.Address)
		report := map[string]any{"value": value}
		if err != nil {
			report = map[string]any{"error": err.Error()}
		}
		json.NewEncoder(os.Stdout).Encode(report)
	}
}
