/** Serves tools as a tenon.v1.ToolService, for an agent's `tools: [grpc: ADDRESS]`. */

import { chmodSync, lstatSync, unlinkSync } from "node:fs";
import { connect } from "node:net";
import { promisify } from "node:util";
import { create } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";
import { definition, isLocal } from "./connection.js";
import {
  type CallToolRequest,
  type CallToolResponse,
  CallToolResponseSchema,
  ListToolsResponseSchema,
  ToolService,
} from "./gen/tenon/v1/tool_service_pb.js";
import { CallContext, declare, type Tools } from "./tools.js";

/** Adds the service to your own server, with your own credentials. */
export function addToolService(server: grpc.Server, tools: Tools): void {
  const list = create(ListToolsResponseSchema, { tools: declare(tools) });
  const byName = new Map(Object.entries(tools));
  const listTools: grpc.handleUnaryCall<unknown, typeof list> = (_, reply) => reply(null, list);
  const callTool: grpc.handleUnaryCall<CallToolRequest, CallToolResponse> = async (call, reply) => {
    const { name, argumentsJson, context: values, idempotencyKey } = call.request;
    const context = new CallContext(values, idempotencyKey);
    const abort = () => context.abort();
    call.on("cancelled", abort);
    const outcome = (await byName.get(name)?.call(argumentsJson, context)) ?? {
      case: "error",
      value: `there is no tool named ${name}`,
    };
    call.off("cancelled", abort);
    reply(null, create(CallToolResponseSchema, { outcome }));
  };
  const { method } = ToolService;
  server.addService(
    { listTools: definition(method.listTools), callTool: definition(method.callTool) },
    { listTools, callTool },
  );
}

/** Starts a server on a Unix socket or a loopback port. */
export async function serveTools(tools: Tools, address: string): Promise<grpc.Server> {
  if (!isLocal(address)) {
    throw new Error(
      `${address} is neither unix:PATH nor a loopback HOST:PORT, so anyone could call the tools; ` +
        "use addToolService with a server that has credentials",
    );
  }
  const path = /^unix:(?:\/\/)?(.*)/.exec(address)?.[1];
  if (path) await removeIfStale(path);
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
  addToolService(server, tools);
  await promisify(server.bindAsync).call(server, address, grpc.ServerCredentials.createInsecure());
  if (path) chmodSync(path, 0o600);
  return server;
}

/** A process that was killed leaves its socket behind, and Node will not bind over it. */
async function removeIfStale(path: string): Promise<void> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = connect(path);
  const stale = await new Promise((resolve) => {
    probe.on("connect", () => resolve(false));
    probe.on("error", (error: NodeJS.ErrnoException) => resolve(error.code === "ECONNREFUSED"));
  });
  probe.destroy();
  if (stale) unlinkSync(path);
}
