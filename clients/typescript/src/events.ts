/** Events and outcomes as flat objects, told apart by `type`. */

import { OutputTypeError } from "./errors.js";
import { type RunEvent, RunEventSchema } from "./gen/tenon/v1/event_pb.js";
import type * as pb from "./gen/tenon/v1/outcome_pb.js";
import type { RunResponse } from "./gen/tenon/v1/run_pb.js";
import { parseJson } from "./json.js";
import type { Shape } from "./schemas.js";

type Flat<Type, Payload> = { type: Type; runId: string } & Omit<Payload, "$typeName" | "$unknown">;

/** A finished answer. */
export type Response<T> = Flat<"response", Omit<pb.Response, "output">> & { output: T };
/** A run that waits for a person. Continue it with `resume(id, ...)`. */
export type Interaction = Flat<"interaction", pb.Interaction>;
/** A run that a guardrail stopped. */
export type Blocked = Flat<"blocked", pb.Blocked>;
export type Outcome<T> = Response<T> | Interaction | Blocked;

type Snake<S> = S extends `${infer Head}${infer Tail}`
  ? `${Head extends Lowercase<Head> ? Head : `_${Lowercase<Head>}`}${Snake<Tail>}`
  : "";
type Progress<E> = E extends { case: infer Case extends string; value: infer Payload }
  ? Case extends Outcome<unknown>["type"] | "error" | "toolRequest"
    ? never
    : Flat<Snake<Case>, Payload> & Pick<RunEvent, "sequence" | "turn" | "attempt">
  : never;

/** `type` is the field's name in `RunEvent`, such as `text_delta`. The last one is the outcome. */
export type Event<T> = Progress<RunEvent["event"]> | Outcome<T>;

const TYPES = new Map(RunEventSchema.fields.map((field) => [field.localName, field.name]));

export function toProgress(source: RunEvent): Progress<RunEvent["event"]> {
  const { runId, sequence, turn, attempt, event } = source;
  const head = { type: TYPES.get(event.case ?? ""), runId, sequence, turn, attempt };
  return Object.assign(head, event.value) as Progress<RunEvent["event"]>;
}

export async function toOutcome<T>(
  runId: string,
  end: RunResponse["outcome"],
  shape: Shape<T> | undefined,
): Promise<Outcome<T>> {
  const outcome = Object.assign({ type: end.case, runId }, end.value) as Outcome<T>;
  if (outcome.type !== "response") return outcome;
  const json = outcome.outputJson;
  try {
    if (shape) outcome.output = await shape.parse(json);
    else outcome.output = (json ? parseJson(json) : outcome.text) as T;
  } catch (error) {
    throw new OutputTypeError(json, error);
  }
  return outcome;
}
