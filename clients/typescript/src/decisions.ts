/** A person's replies to an interaction. Without `callId`, one settles all that no other names. */

import { create } from "@bufbuild/protobuf";
import { type Decision, DecisionSchema } from "./gen/tenon/v1/outcome_pb.js";
import { type Resume, ResumeSchema } from "./gen/tenon/v1/run_pb.js";
import { stringifyJson } from "./json.js";

/** Give this to `run` or `stream` in place of a prompt. */
export function resume(interactionId: string, ...decisions: Decision[]): Resume {
  return create(ResumeSchema, { interactionId, decisions });
}

export function approve({ callId = "" } = {}): Decision {
  return create(DecisionSchema, { callId, verdict: { case: "approve", value: true } });
}

export function deny(reason: string, { callId = "" } = {}): Decision {
  return create(DecisionSchema, { callId, verdict: { case: "deny", value: reason } });
}

export function answer(reply: unknown, { callId = "" } = {}): Decision {
  const value = stringifyJson(reply);
  return create(DecisionSchema, { callId, verdict: { case: "answerJson", value } });
}
