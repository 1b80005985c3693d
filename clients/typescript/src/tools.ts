/** Plain functions as tools. */

import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type * as z from "zod";
import { Approval, type Tool as Declaration, ToolSchema } from "./gen/tenon/v1/tool_pb.js";
import { stringifyJson } from "./json.js";
import { Shape } from "./schemas.js";

export interface ToolContext {
  /** The run's `context`, which the model neither sees nor sets. */
  readonly values: Readonly<Record<string, string>>;
  /** The same whenever this one call is sent again. */
  readonly idempotencyKey: string;
  /** Aborted when the call times out, or the run ends before it. */
  readonly signal: AbortSignal;
}

export interface ToolDefinition<Input> {
  description?: string;
  /** An object schema. Default: no arguments. */
  input?: z.core.$ZodType<Input>;
  /** Pauses the run until a person agrees. */
  approval?: boolean;
  idempotent?: boolean;
  /** Default: 60 seconds. */
  timeoutMs?: number;
  /** What it throws goes to the model as the call's error. */
  execute(input: Input, context: ToolContext): unknown;
}

/** As both ToolResult and CallToolResponse hold it. */
type Result = { case: "resultJson" | "error"; value: string };

export interface Tool {
  /** Without its name. */
  readonly declaration: Declaration;
  /** Never rejects. */
  call(argumentsJson: string, context: ToolContext): Promise<Result>;
}

/** Tools by name. */
export type Tools = Readonly<Record<string, Tool>>;

export function tool<Input = void>(definition: ToolDefinition<Input>): Tool {
  const shape = definition.input && new Shape(definition.input);
  const { description, idempotent, timeoutMs } = definition;
  return {
    declaration: create(ToolSchema, {
      description,
      idempotent,
      inputSchemaJson: shape?.json,
      approval: definition.approval ? Approval.REQUIRED : undefined,
      timeout: timeoutMs === undefined ? undefined : durationFromMs(timeoutMs),
    }),
    async call(argumentsJson, context) {
      try {
        const input = (await shape?.parse(argumentsJson)) as Input;
        const value = stringifyJson(await definition.execute(input, context));
        return { case: "resultJson", value };
      } catch (error) {
        return { case: "error", value: describe(error) };
      }
    },
  };
}

function describe(error: unknown): string {
  const message = (error as { message?: unknown } | undefined)?.message;
  return (typeof error === "string" ? error : `${message ?? ""}`) || "the tool failed";
}

export function declare(tools: Tools): Declaration[] {
  return Object.entries(tools).map(([name, { declaration }]) => ({ ...declaration, name }));
}

/** One call's context. Its signal is made on demand, since one costs more than a small tool. */
export class CallContext implements ToolContext {
  #controller: AbortController | undefined;
  #aborted = false;

  constructor(
    readonly values: Record<string, string>,
    readonly idempotencyKey: string,
  ) {}

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted) this.#controller.abort();
    return this.#controller.signal;
  }

  abort(): void {
    this.#aborted = true;
    this.#controller?.abort();
  }
}
