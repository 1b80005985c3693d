/** Failed runs, as exceptions. */

import { create, fromBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { AnySchema, anyUnpack } from "@bufbuild/protobuf/wkt";
import { type StatusObject, status } from "@grpc/grpc-js";
import {
  type ErrorKind,
  type StructuredOutputError as OutputDetail,
  type RunError,
  RunErrorSchema,
} from "./gen/tenon/v1/error_pb.js";
import type { Violation } from "./gen/tenon/v1/schema_pb.js";

const STATUS_DETAILS_FIELD = 3;

/** A failed run. If the daemon gave no reason, `error` has only a message. */
export class TenonError extends Error {
  override name = "TenonError";
  /** The gRPC status, such as `NOT_FOUND`. */
  readonly code: keyof typeof status;
  readonly kind: ErrorKind;
  readonly error: RunError;

  constructor(code: status, error: RunError) {
    super(`${status[code]}: ${error.message}`);
    this.code = status[code] as keyof typeof status;
    this.kind = error.kind;
    this.error = error;
  }
}

/** No attempt gave an answer that fits the schema. */
export class StructuredOutputError extends TenonError {
  override name = "StructuredOutputError";
  readonly attempt: number;
  readonly maxAttempts: number;
  readonly violations: Violation[];

  constructor(code: status, error: RunError, detail: OutputDetail) {
    super(code, error);
    this.attempt = detail.attempt;
    this.maxAttempts = detail.maxAttempts;
    this.violations = detail.violations;
  }
}

/** The answer fits the JSON Schema, but breaks a rule of the zod schema that it cannot state. */
export class OutputTypeError extends Error {
  override name = "OutputTypeError";
  readonly outputJson: string;

  constructor(outputJson: string, cause: unknown) {
    super(`the answer does not fit its type: ${cause}`, { cause });
    this.outputJson = outputJson;
  }
}

/** `sent` is the stream's error event, which unlike the trailer is never shortened. */
export function fromStatus(failure: StatusObject, sent?: RunError): TenonError {
  const error =
    sent ?? fromTrailer(failure) ?? create(RunErrorSchema, { message: failure.details });
  return error.detail.case === "structuredOutput"
    ? new StructuredOutputError(failure.code, error, error.detail.value)
    : new TenonError(failure.code, error);
}

/** Reads google.rpc.Status by field number, which spares the user its package. */
function fromTrailer(failure: StatusObject): RunError | undefined {
  const [trailer] = failure.metadata.get("grpc-status-details-bin") as Buffer[];
  for (const reader = new BinaryReader(trailer ?? new Uint8Array()); reader.pos < reader.len; ) {
    const [field, wireType] = reader.tag();
    if (field !== STATUS_DETAILS_FIELD) {
      reader.skip(wireType);
      continue;
    }
    const error = anyUnpack(fromBinary(AnySchema, reader.bytes()), RunErrorSchema);
    if (error) return error;
  }
  return undefined;
}
