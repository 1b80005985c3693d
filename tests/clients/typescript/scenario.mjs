// The scenario program of ../README.md.

import { createInterface } from "node:readline";
import * as tenon from "tenon-client";
import * as z from "zod";

const outputs = {
  support: z.object({
    answer: z.string(),
    actionsTaken: z.array(z.string()),
    needsHuman: z.boolean(),
  }),
  ledger: z.object({ id: z.int64() }),
};

const waiting = [];
const tools = {
  stock: tenon.tool({
    description: "Counts what is left.",
    input: z.object({ sku: z.string() }),
    execute({ sku }) {
      if (sku === "none") throw new Error("no such sku");
      return { left: 3 };
    },
  }),
  meet: tenon.tool({
    execute: () =>
      new Promise((resolve) => {
        if (waiting.push(resolve) === 2) for (const each of waiting.splice(0)) each("met");
      }),
  }),
  refund: tenon.tool({
    input: z.object({ invoice: z.string() }),
    approval: true,
    execute: ({ invoice }) => `refunded ${invoice}`,
  }),
  next_id: tenon.tool({ input: outputs.ledger, execute: ({ id }) => ({ id: id + 1n }) }),
  whoami: tenon.tool({
    execute: (_, { values, idempotencyKey }) => ({
      tenant: values.tenant,
      user: values.user,
      key: idempotencyKey,
    }),
  }),
};

async function run(client, command, events) {
  const agent = client.agent(command.agent, {
    output: outputs[command.output],
    tools: command.tools ? tools : {},
  });
  let decision = command.answer ? tenon.answer(command.answer) : tenon.approve();
  if (command.deny) decision = tenon.deny(command.deny);
  const prompt = command.resume ? tenon.resume(command.resume, decision) : command.prompt;
  const controller = new AbortController();
  const options = {
    sessionId: command.session_id,
    requestId: command.request_id,
    context: command.context,
    attachments: command.pdf && [{ mediaType: "application/pdf", data: Buffer.from(command.pdf) }],
    timeoutMs: command.timeout_ms,
    signal: controller.signal,
  };
  if (command.mode === "run") return agent.run(prompt, options);
  for await (const event of agent.stream(prompt, options)) {
    events.push(event);
    if (event.type === command.cancel_after) controller.abort();
  }
  return events.at(-1);
}

function describe(end) {
  const { type, runId, attempts, text, output, id, guardrail, reason } = end;
  const approvals = end.approvals?.map((call) => call.name);
  const questions = end.questions?.map((question) => question.text);
  return {
    type,
    run_id: runId,
    attempts,
    text,
    output,
    id,
    approvals,
    questions,
    guardrail,
    reason,
  };
}

function describeError(error) {
  if (error.name === "AbortError") return { type: "cancelled" };
  if (!(error instanceof tenon.TenonError)) throw error;
  return {
    type: "error",
    code: error.code,
    message: error.message,
    kind: `ERROR_KIND_${tenon.ErrorKind[error.kind]}`,
    violations: error.violations?.map((violation) => violation.pointer),
  };
}

const servers = [];
for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  const { address, token, ca_file: caFile } = command;
  if (command.mode === "serve") {
    servers.push(await tenon.serveTools(tools, address));
    console.log('{"type": "serving"}');
    continue;
  }
  const client = new tenon.Client({ address, token, tls: caFile && { caFile } });
  const events = [];
  const report = await run(client, command, events).then(describe, describeError);
  client.close();
  const deltas = events.map((event) => (event.type === "text_delta" ? event.text : "")).join("");
  console.log(tenon.stringifyJson({ ...report, events: events.map(({ type }) => type), deltas }));
}
for (const server of servers) server.forceShutdown();
