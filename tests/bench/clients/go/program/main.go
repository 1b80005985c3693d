// The program of ../../README.md.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"tenon.invalid/tenon"
	"tenon.invalid/tenon/tenonv1"
)

const (
	prompt       = "Resolve the billing question."
	draft        = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","additionalProperties":false,`
	itemSchema   = draft + `"properties":{"sku":{"type":"string"}},"required":["sku"]}`
	outputSchema = draft + `"properties":{"answer":{"type":"string"},"actionsTaken":{"items":{"type":"string"},"type":"array"},` +
		`"needsHuman":{"type":"boolean"}},"required":["answer","actionsTaken","needsHuman"]}`
)

type support struct {
	Answer       string   `json:"answer"`
	ActionsTaken []string `json:"actionsTaken"`
	NeedsHuman   bool     `json:"needsHuman"`
}

type item struct {
	SKU string `json:"sku"`
}

func stock(context.Context, item) (map[string]int, error) { return map[string]int{"left": 3}, nil }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func parse[T any](text string) (value T) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

func raw(ctx context.Context, stub tenonv1.AgentServiceClient, work string) support {
	request := &tenonv1.RunRequest{
		Target:       &tenonv1.RunRequest_AgentId{AgentId: work},
		Prompt:       prompt,
		OutputSchema: &tenonv1.SchemaSource{Notation: &tenonv1.SchemaSource_Json{Json: outputSchema}},
	}
	if work == "plain" {
		return parse[support](must(stub.Run(ctx, request)).GetResponse().OutputJson)
	}
	stream := must(stub.Converse(ctx))
	start := &tenonv1.ConverseStart{Run: request, Tools: []*tenonv1.Tool{{Name: "stock", InputSchemaJson: itemSchema}}}
	must(0, stream.Send(&tenonv1.ConverseRequest{Input: &tenonv1.ConverseRequest_Start{Start: start}}))
	var sending sync.Mutex
	for last := new(tenonv1.RunEvent); ; {
		event, err := stream.Recv()
		if err == io.EOF {
			return parse[support](last.GetResponse().OutputJson)
		}
		last = must(event, err)
		if call := event.GetToolRequest().GetCall(); call != nil {
			go func() {
				value := must(json.Marshal(must(stock(ctx, parse[item](call.ArgumentsJson)))))
				result := &tenonv1.ToolResult{CallId: call.Id, Outcome: &tenonv1.ToolResult_ResultJson{ResultJson: string(value)}}
				sending.Lock()
				defer sending.Unlock()
				must(0, stream.Send(&tenonv1.ConverseRequest{Input: &tenonv1.ConverseRequest_ToolResult{ToolResult: result}}))
			}()
		}
	}
}

func main() {
	ctx, address := context.Background(), os.Args[1]
	stub := tenonv1.NewAgentServiceClient(must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))))
	client := must(tenon.NewClient(tenon.Options{Address: address}))
	agents := map[string]*tenon.Agent[support]{
		"plain": tenon.NewAgent[support](client, "plain"),
		"tools": tenon.NewAgent[support](client, "tools", tenon.NewTool("stock", "", stock)),
	}
	layers := map[string]func(string) support{
		"raw": func(work string) support { return raw(ctx, stub, work) },
		"thin": func(work string) support {
			return must(agents[work].Run(ctx, &tenon.Request{Prompt: prompt})).Response.Output
		},
	}
	var line struct {
		Layer, Work string
		Runs        int
	}
	for input := json.NewDecoder(os.Stdin); input.Decode(&line) == nil; fmt.Println("{}") {
		for range line.Runs {
			if output := layers[line.Layer](line.Work); output.NeedsHuman || output.Answer == "" {
				log.Fatal("wrong output: ", output)
			}
		}
	}
}
