// The program of ../README.md.

import assert from "node:assert";
import { createInterface } from "node:readline";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";
import { Client, tool } from "tenon-client";
import { ConverseRequestSchema } from "tenon-client/v1/agent_service_pb";
import { RunEventSchema } from "tenon-client/v1/event_pb";
import { RunRequestSchema, RunResponseSchema } from "tenon-client/v1/run_pb";
import * as z from "zod";

const address = process.argv[2];
const prompt = "Resolve the billing question.";
const output = z.object({
  answer: z.string(),
  actionsTaken: z.array(z.string()),
  needsHuman: z.boolean(),
});
const input = z.object({ sku: z.string() });
const execute = async () => ({ left: 3 });

const client = new Client({ address });
const agents = {
  plain: client.agent("plain", { output }),
  tools: client.agent("tools", { output, tools: { stock: tool({ input, execute }) } }),
};
const thin = async (work) => (await agents[work].run(prompt)).output;

const stub = new grpc.Client(address, grpc.credentials.createInsecure());
const json = (schema) => JSON.stringify(z.toJSONSchema(schema, { io: "input" }));
const outputSchema = { notation: { case: "json", value: json(output) } };
const tools = [{ name: "stock", inputSchemaJson: json(input) }];
const method = (name, request, response) => [
  `/tenon.v1.AgentService/${name}`,
  (message) => Buffer.from(toBinary(request, create(request, message))),
  (bytes) => fromBinary(response, bytes),
];
const RUN = method("Run", RunRequestSchema, RunResponseSchema);
const CONVERSE = method("Converse", ConverseRequestSchema, RunEventSchema);

function converse(run, done) {
  const stream = stub.makeBidiStreamRequest(...CONVERSE);
  stream.write({ input: { case: "start", value: { run, tools } } });
  let last;
  stream.on("data", async ({ event }) => {
    last = event;
    if (event.case !== "toolRequest") return;
    const { id, argumentsJson } = event.value.call;
    const value = JSON.stringify(await execute(input.parse(JSON.parse(argumentsJson))));
    const result = { callId: id, outcome: { case: "resultJson", value } };
    stream.write({ input: { case: "toolResult", value: result } });
  });
  stream.on("end", () => {
    stream.end();
    done(last);
  });
}

async function raw(work) {
  const run = { target: { case: "agentId", value: work }, prompt, outputSchema };
  const end = await new Promise((done) =>
    work === "plain"
      ? stub.makeUnaryRequest(...RUN, run, (_, reply) => done(reply.outcome))
      : converse(run, done),
  );
  return output.parse(JSON.parse(end.value.outputJson));
}

for await (const line of createInterface({ input: process.stdin })) {
  const { layer, work, runs } = JSON.parse(line);
  const run = layer === "thin" ? thin : raw;
  for (let i = 0; i < runs; i++) assert((await run(work)).needsHuman === false);
  console.log("{}");
}
