/** A client for the Tenon daemon. `tenon-client/v1/*_pb` has the generated messages. */

export { Agent, type AgentOptions, type RunOptions } from "./agent.js";
export { Client } from "./client.js";
export type { ClientOptions, Tls } from "./connection.js";
export { answer, approve, deny, resume } from "./decisions.js";
export { OutputTypeError, StructuredOutputError, TenonError } from "./errors.js";
export type { Blocked, Event, Interaction, Outcome, Response } from "./events.js";
export { ErrorKind } from "./gen/tenon/v1/error_pb.js";
export { parseJson, stringifyJson } from "./json.js";
export { Stream } from "./stream.js";
export { addToolService, serveTools } from "./tool-service.js";
export { type Tool, type ToolContext, type ToolDefinition, type Tools, tool } from "./tools.js";
