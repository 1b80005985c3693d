// The scenario program of ../../README.md.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/genproto/googleapis/rpc/code"

	"tenon.invalid/tenon"
	"tenon.invalid/tenon/tenonv1"
)

type command struct {
	Mode, Address, Token, Agent, Prompt, PDF, Output, Resume, Deny, Answer string

	Context     map[string]string
	Tools       bool
	CAFile      string `json:"ca_file"`
	SessionID   string `json:"session_id"`
	RequestID   string `json:"request_id"`
	TimeoutMS   int    `json:"timeout_ms"`
	CancelAfter string `json:"cancel_after"`
}

type report = map[string]any

type support struct {
	Answer       string   `json:"answer"`
	ActionsTaken []string `json:"actionsTaken"`
	NeedsHuman   bool     `json:"needsHuman"`
}

type ledger struct {
	ID int64 `json:"id"`
}

type item struct {
	SKU string `json:"sku"`
}

type bill struct {
	Invoice string `json:"invoice"`
}

var meeting = make(chan struct{})

var tools = []tenon.Tool{
	tenon.NewTool("stock", "Counts what is left.", func(_ context.Context, in item) (report, error) {
		if in.SKU == "none" {
			return nil, errors.New("no such sku")
		}
		return report{"left": 3}, nil
	}),
	tenon.NewTool("meet", "", func(context.Context, struct{}) (string, error) {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		}
		return "met", nil
	}),
	tenon.NewTool("refund", "", func(_ context.Context, in bill) (string, error) {
		return "refunded " + in.Invoice, nil
	}, tenon.NeedsApproval()),
	tenon.NewTool("next_id", "", func(_ context.Context, in ledger) (ledger, error) {
		return ledger{in.ID + 1}, nil
	}),
	tenon.NewTool("whoami", "", func(ctx context.Context, _ struct{}) (report, error) {
		call := tenon.CallFrom(ctx)
		return report{"tenant": call.Values["tenant"], "user": call.Values["user"], "key": call.IdempotencyKey}, nil
	}),
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (c command) client() *tenon.Client {
	options := tenon.Options{Address: c.Address, Token: c.Token}
	if c.CAFile != "" {
		options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		options.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(c.CAFile)))
	}
	return must(tenon.NewClient(options))
}

func (c command) request() *tenon.Request {
	request := &tenon.Request{Prompt: c.Prompt}
	switch {
	case c.Deny != "":
		request = tenon.Resume(c.Resume, tenon.Deny(c.Deny))
	case c.Answer != "":
		request = tenon.Resume(c.Resume, tenon.Answer(c.Answer))
	case c.Resume != "":
		request = tenon.Resume(c.Resume, tenon.Approve())
	}
	request.SessionId, request.RequestId, request.Context = c.SessionID, c.RequestID, c.Context
	if c.PDF != "" {
		request.Attachments = []*tenonv1.Media{{MediaType: "application/pdf", Data: []byte(c.PDF)}}
	}
	return request
}

func run[T any](c command) report {
	client := c.client()
	defer client.Close()
	ctx, cancel := context.WithCancel(context.Background())
	if c.TimeoutMS > 0 {
		ctx, cancel = context.WithTimeout(ctx, time.Duration(c.TimeoutMS)*time.Millisecond)
	}
	defer cancel()
	agent := tenon.NewAgent[T](client, c.Agent)
	if c.Tools {
		agent = tenon.NewAgent[T](client, c.Agent, tools...)
	}
	if c.Mode == "run" {
		return describe(agent.Run(ctx, c.request()))
	}
	stream, kinds, deltas := agent.Stream(ctx, c.request()), []string{}, ""
	for event := range stream.Events() {
		message := event.ProtoReflect()
		kind := string(message.WhichOneof(message.Descriptor().Oneofs().ByName("event")).Name())
		kinds, deltas = append(kinds, kind), deltas+event.GetTextDelta().GetText()
		if kind == c.CancelAfter {
			cancel()
		}
	}
	result := describe(stream.Outcome())
	result["events"], result["deltas"] = kinds, deltas
	return result
}

func each[T any](items []T, read func(T) string) []string {
	texts := []string{}
	for _, item := range items {
		texts = append(texts, read(item))
	}
	return texts
}

func describe[T any](outcome *tenon.Outcome[T], err error) report {
	var failure *tenon.Error
	switch {
	case errors.Is(err, context.Canceled):
		return report{"type": "cancelled"}
	case errors.As(err, &failure):
		return report{
			"type": "error", "code": code.Code(failure.Code).String(), "kind": failure.Kind.String(),
			"message":    failure.Message,
			"violations": each(failure.GetStructuredOutput().GetViolations(), (*tenonv1.Violation).GetPointer),
		}
	case must(outcome, err).Interaction != nil:
		return report{
			"type": "interaction", "id": outcome.Interaction.Id,
			"approvals": each(outcome.Interaction.Approvals, (*tenonv1.ToolCall).GetName),
			"questions": each(outcome.Interaction.Questions, (*tenonv1.Question).GetText),
		}
	case outcome.Blocked != nil:
		return report{"type": "blocked", "guardrail": outcome.Blocked.Guardrail, "reason": outcome.Blocked.Reason}
	}
	response := outcome.Response
	return report{
		"type": "response", "run_id": outcome.RunID, "attempts": response.Attempts,
		"text": response.Text, "output": response.Output,
	}
}

func serve(c command) report {
	must(tenon.ServeTools(c.Address, tools...))
	return report{"type": "serving"}
}

func main() {
	runs := map[string]func(command) report{"": run[string], "support": run[support], "ledger": run[ledger]}
	for input := json.NewDecoder(os.Stdin); ; {
		var c command
		err := input.Decode(&c)
		if err == io.EOF {
			return
		}
		do := runs[must(c, err).Output]
		if c.Mode == "serve" {
			do = serve
		}
		must(0, json.NewEncoder(os.Stdout).Encode(do(c)))
	}
}
