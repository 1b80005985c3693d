/** An agent with its output type and local tools, whose schemas are generated once. */

import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { CallOptions } from "@grpc/grpc-js";
import type * as z from "zod";
import { type Connection, definition } from "./connection.js";
import { fromStatus } from "./errors.js";
import { type Outcome, toOutcome } from "./events.js";
import type { AgentSchema } from "./gen/tenon/v1/agent_pb.js";
import { AgentService, ConverseRequestSchema } from "./gen/tenon/v1/agent_service_pb.js";
import { type Resume, type RunRequest, RunRequestSchema } from "./gen/tenon/v1/run_pb.js";
import type { Tool as Declaration } from "./gen/tenon/v1/tool_pb.js";
import { Shape } from "./schemas.js";
import { Stream } from "./stream.js";
import { declare, type Tools } from "./tools.js";

type RequestFields = Exclude<MessageInitShape<typeof RunRequestSchema>, RunRequest>;

/** An agent's id, an agent defined in the request, or undefined for the daemon's only agent. */
export type Target = string | MessageInitShape<typeof AgentSchema> | undefined;

export interface AgentOptions<T> {
  /** Without it, the agent's own schema applies, or the output is text. */
  output?: z.core.$ZodType<T>;
  tools?: Tools;
}

/** run.proto explains the fields that come from `RunRequest`. */
export interface RunOptions
  extends Omit<RequestFields, "$typeName" | "$unknown" | "target" | "prompt" | "outputSchema"> {
  /** Hangs up, which ends any run that is not durable. */
  signal?: AbortSignal;
  timeoutMs?: number;
  metadata?: Record<string, string>;
}

const RUN = definition(AgentService.method.run);
const CONVERSE = definition(AgentService.method.converse);

/** Made by `Client.agent`. Keep it: it serves any number of runs at once. */
export class Agent<T> {
  readonly #connection: Connection;
  readonly #shape: Shape<T> | undefined;
  readonly #tools: Tools;
  readonly #declarations: Declaration[];
  readonly #template: RunRequest;

  constructor(connection: Connection, target: Target, { output, tools = {} }: AgentOptions<T>) {
    this.#connection = connection;
    this.#shape = output && new Shape(output);
    this.#tools = tools;
    this.#declarations = declare(tools);
    this.#template = create(RunRequestSchema, {
      target:
        typeof target === "string"
          ? { case: "agentId", value: target }
          : target && { case: "agent", value: target },
      outputSchema: this.#shape && { notation: { case: "json", value: this.#shape.json } },
    });
  }

  /** Runs the agent to its end. Rejects with a TenonError, or with the signal's reason. */
  async run(prompt: string | Resume, options: RunOptions = {}): Promise<Outcome<T>> {
    if (this.#declarations.length > 0) return this.#converse(prompt, options, false).outcome();
    const { signal } = options;
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const call = this.#connection.grpc.makeUnaryRequest(
        RUN.path,
        RUN.requestSerialize,
        RUN.responseDeserialize,
        this.#request(prompt, options),
        this.#connection.metadata(options.metadata),
        deadline(options),
        (failure, reply) => {
          signal?.removeEventListener("abort", cancel);
          if (failure) reject(signal?.aborted ? signal.reason : fromStatus(failure));
          else if (reply) resolve(toOutcome(reply.runId, reply.outcome, this.#shape));
        },
      );
      const cancel = () => call.cancel();
      signal?.addEventListener("abort", cancel);
    });
  }

  /** Starts a run, whose events can be read with `for await`. */
  stream(prompt: string | Resume, options: RunOptions = {}): Stream<T> {
    return this.#converse(prompt, options, true);
  }

  #converse(prompt: string | Resume, options: RunOptions, keepEvents: boolean): Stream<T> {
    const { signal } = options;
    signal?.throwIfAborted();
    const value = { run: this.#request(prompt, options), tools: this.#declarations };
    const call = this.#connection.grpc.makeBidiStreamRequest(
      CONVERSE.path,
      CONVERSE.requestSerialize,
      CONVERSE.responseDeserialize,
      this.#connection.metadata(options.metadata),
      deadline(options),
    );
    call.write(create(ConverseRequestSchema, { input: { case: "start", value } }));
    const setup = { shape: this.#shape, tools: this.#tools, signal, keepEvents };
    return new Stream(call, setup);
  }

  #request(prompt: string | Resume, options: RunOptions): RunRequest {
    const request = create(RunRequestSchema, options);
    if (typeof prompt === "string") {
      request.prompt = prompt;
      request.target = this.#template.target;
      request.outputSchema = this.#template.outputSchema;
    } else if (prompt?.$typeName === "tenon.v1.Resume") {
      request.target = { case: "resume", value: prompt };
    } else {
      throw new TypeError("the first argument must be the prompt, or what resume() returns");
    }
    return request;
  }
}

function deadline({ timeoutMs }: RunOptions): CallOptions {
  return timeoutMs === undefined ? {} : { deadline: Date.now() + timeoutMs };
}
