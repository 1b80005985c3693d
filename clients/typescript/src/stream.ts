/** One Converse call. */

import { create } from "@bufbuild/protobuf";
import type { ClientDuplexStream, ServiceError } from "@grpc/grpc-js";
import { fromStatus } from "./errors.js";
import { type Event, type Outcome, toOutcome, toProgress } from "./events.js";
import { type ConverseRequest, ConverseRequestSchema } from "./gen/tenon/v1/agent_service_pb.js";
import type { RunError } from "./gen/tenon/v1/error_pb.js";
import type { RunEvent, ToolRequest } from "./gen/tenon/v1/event_pb.js";
import type { Shape } from "./schemas.js";
import { CallContext, type Tools } from "./tools.js";

export interface StreamSetup<T> {
  shape: Shape<T> | undefined;
  tools: Tools;
  signal: AbortSignal | undefined;
  /** Whether to keep events for a loop to read. */
  keepEvents: boolean;
}

/** A run in progress. Its tools run whether or not it is read. Leaving its loop cancels it. */
export class Stream<T> implements AsyncIterable<Event<T>> {
  readonly #call: ClientDuplexStream<ConverseRequest, RunEvent>;
  readonly #setup: StreamSetup<T>;
  readonly #running = new Map<string, CallContext>();
  readonly #outcome: Promise<Outcome<T>>;
  #unread: RunEvent[] = [];
  #wake: (() => void) | undefined;
  #ended = false;
  #answer: Promise<Outcome<T>> | undefined;
  #error: RunError | undefined;

  /** Made by `Agent.stream`. */
  constructor(call: ClientDuplexStream<ConverseRequest, RunEvent>, setup: StreamSetup<T>) {
    this.#call = call;
    this.#setup = setup;
    const { signal } = setup;
    const cancel = () => call.cancel();
    signal?.addEventListener("abort", cancel);
    this.#outcome = new Promise((resolve, reject) => {
      let failure: ServiceError | undefined;
      call.on("data", (event) => this.#take(event));
      call.on("error", (error: ServiceError) => {
        failure = error;
      });
      call.on("status", (status) => {
        // Events that came just before the status are still in Node's buffer.
        while (call.read() !== null);
        signal?.removeEventListener("abort", cancel);
        this.#end();
        if (this.#answer) resolve(this.#answer);
        else reject(signal?.aborted ? signal.reason : fromStatus(failure ?? status, this.#error));
      });
    });
    this.#outcome.catch(ignore);
  }

  /** How the run ended. Rejects with a TenonError, or with the signal's reason. */
  outcome(): Promise<Outcome<T>> {
    return this.#outcome;
  }

  /** Adds a user message before the model's next turn. */
  steer(text: string): void {
    this.#send(create(ConverseRequestSchema, { input: { case: "steer", value: text } }));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event<T>, void> {
    try {
      while (!this.#ended || this.#unread.length > 0) {
        if (this.#unread.length === 0) await new Promise<void>((wake) => (this.#wake = wake));
        for (const event of this.#unread.splice(0)) {
          this.#setup.signal?.throwIfAborted();
          yield toProgress(event);
        }
      }
      yield await this.#outcome;
    } finally {
      if (!this.#ended) this.#call.cancel();
    }
  }

  #take(source: RunEvent): void {
    const { event } = source;
    switch (event.case) {
      case undefined: // A kind that this client does not know.
        return;
      case "toolRequest":
        void this.#runTool(event.value);
        return;
      case "error":
        this.#error = event.value;
        return;
      case "response":
      case "interaction":
      case "blocked":
        this.#answer = toOutcome(source.runId, event, this.#setup.shape);
        this.#answer.catch(ignore);
        return;
      case "toolResult": // A tool that is still running has timed out.
        this.#running.get(event.value.callId)?.abort();
    }
    if (this.#setup.keepEvents) {
      this.#unread.push(source);
      this.#wake?.();
    }
  }

  async #runTool({ call, context: values, idempotencyKey }: ToolRequest): Promise<void> {
    const tool = call && this.#setup.tools[call.name];
    if (!tool || this.#setup.signal?.aborted) return;
    const context = new CallContext(values, idempotencyKey);
    this.#running.set(call.id, context);
    const value = { callId: call.id, outcome: await tool.call(call.argumentsJson, context) };
    this.#running.delete(call.id);
    this.#send(create(ConverseRequestSchema, { input: { case: "toolResult", value } }));
  }

  #send(request: ConverseRequest): void {
    if (!this.#ended) this.#call.write(request);
  }

  #end(): void {
    this.#ended = true;
    this.#call.end();
    for (const context of this.#running.values()) context.abort();
    this.#wake?.();
  }
}

/** A failure is reported to whoever awaits or iterates, and is not an unhandled rejection. */
function ignore(): void {}
