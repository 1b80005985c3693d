// The TypeScript half of ../test_python_and_typescript.py. Arguments: a case and an address.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { Client, OutputTypeError, parseJson, serveTools, stringifyJson, tool } from "tenon-client";
import * as z from "zod";

const [name, address] = process.argv.slice(2);
const agent = (options, target) => new Client({ address }).agent(target, options);

const Tree = z.object({
  name: z.string(),
  size: z.bigint(),
  get children() {
    return z.array(Tree);
  },
});
const Order = z.object({
  pets: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("cat"), lives: z.int() }),
      z.object({ kind: z.literal("dog"), chip: z.int64() }),
    ]),
  ),
  reference: z.union([z.int(), z.string()]),
  note: z.string().optional(),
  parent: z.string().nullable(),
  stock: z.record(z.string(), z.int()),
  corner: z.tuple([z.number(), z.string()]),
  tree: Tree,
  due: z.iso.date(),
  placed: z.date(),
  email: z.email(),
});

/** What a tool with this schema is given for that JSON, or the error that the model gets. */
async function read(schema, json) {
  let given;
  const input = z.object({ v: schema });
  const result = await tool({ input, execute: ({ v }) => (given = v) }).call(`{"v":${json}}`);
  return result.case === "error" ? new Error(result.value) : given;
}

async function numbersKeepTheirDigits() {
  const List = z.lazy(() => z.union([z.bigint(), z.array(List)]));
  for (const [schema, json, expected] of [
    [z.bigint(), "9007199254740993", 9007199254740993n],
    [z.bigint(), "9.007199254740993e15", 9007199254740993n],
    [z.bigint(), "1e23", 10n ** 23n],
    [z.bigint().default(4n).optional(), "3.0", 3n],
    [z.number(), "6.02214076e23", 6.02214076e23],
    [z.number(), "0.12345678901234567890", 0.12345678901234568],
    [z.union([z.number(), z.bigint()]), "9007199254740993", 9007199254740993n],
    [z.unknown(), '[9007199254740991,"\\"9007199254740993"]', [2 ** 53 - 1, '"9007199254740993']],
    [z.record(z.string(), z.int64()), '{"a":1}', { a: 1n }],
    [z.bigint().transform((n) => n + 1n), "1", 2n],
    [List, "[1,[2]]", [1n, [2n]]],
  ]) {
    assert.deepEqual(await read(schema, json), expected, json);
  }
  assert.match((await read(z.number(), "9007199254740993")).message, /bigint/);
  assert.equal(parseJson("1e999999999"), Infinity);
  for (let n = 1n; n < 10n ** 400n; n = n * 37n + 11n) {
    const text = `{"${n}":[${n},-${n},"${n}\\\\"],"__proto__":0.5}`;
    assert.equal(stringifyJson(parseJson(text)), text);
  }
}

const cases = {
  async rich_types() {
    const placed = [];
    const place = tool({
      input: z.object({ order: Order }),
      execute({ order }) {
        placed.push(order);
        return new Set([order.tree.size]);
      },
    });

    const { output } = await agent({ output: Order, tools: { place } }).run("Go.");

    assert.deepEqual(placed, [output]);
    assert.deepEqual(output, {
      pets: [
        { kind: "dog", chip: 7n },
        { kind: "cat", lives: 9 },
      ],
      reference: "A-1",
      parent: null,
      stock: { tea: 2 }, // zod drops a key named __proto__.
      corner: [1.5, "north"],
      tree: { name: "a", size: 2n ** 64n, children: [{ name: "b", size: 1n, children: [] }] },
      due: "2027-02-28",
      placed: new Date("2027-01-02T02:04:05Z"),
      email: "ana@example.com",
    });
  },

  async other_outputs() {
    const list = await agent({ output: z.array(z.bigint()) }).run("Go.");
    assert.deepEqual(list.output, [1n, 2n ** 70n]);
    assert.deepEqual((await agent().run("Go.")).output, { id: 2n ** 70n });
  },

  async own_rules() {
    const output = z.object({ n: z.int().refine(async (n) => n % 2 === 0, "must be even") });
    const halve = tool({ input: output, execute: ({ n }) => n / 2 });
    await assert.rejects(agent({ output, tools: { halve } }).run("Go."), OutputTypeError);
  },

  async stopped_tools() {
    const controller = new AbortController();
    const stopped = [];
    const brief = tool({
      timeoutMs: 100,
      async execute(_, { signal }) {
        if (!signal.aborted) await once(signal, "abort");
        stopped.push("brief");
      },
    });
    const endless = tool({
      execute(_, { signal }) {
        signal.addEventListener("abort", () => stopped.push("endless"));
        controller.abort(new Error("Enough."));
        return new Promise(() => {});
      },
    });
    const run = agent({ tools: { brief, endless } }).run("Go.", { signal: controller.signal });
    await assert.rejects(run, /Enough/);
    assert.deepEqual(stopped.sort(), ["brief", "endless"]);
  },

  async leaving_the_loop() {
    const stream = agent().stream("Go.");
    for await (const event of stream) if (event.type === "text_delta") break;
    assert.equal((await agent().run("Has it hung up?")).output, "True");
    await assert.rejects(stream.outcome(), { code: "CANCELLED" });
  },

  async cancelled_call() {
    const signal = AbortSignal.timeout(100);
    await assert.rejects(agent().run("Go.", { signal }), { name: "TimeoutError" });
    await assert.rejects(agent().run("Too late.", { signal }), { name: "TimeoutError" });
  },

  async steering() {
    const pause = tool({ execute: () => stream.steer("In German.") });
    const inline = { provider: "mock", model: "gpt-5.2", instructions: "Be brief." };
    const stream = agent({ tools: { pause } }, inline).stream("Go.");
    assert.equal((await stream.outcome()).output, "Fertig.");
  },

  async credentials() {
    const tokens = [readFileSync("token", "utf8"), "wrong"];
    const tls = { caFile: "ca.pem", certFile: "cert.pem", keyFile: "key.pem" };
    const guarded = new Client({ address, token: () => tokens.pop(), tls }).agent();
    await assert.rejects(guarded.run("Go."), { code: "UNAUTHENTICATED" });
    assert.equal((await guarded.run("Go.")).output, "Welcome.");
  },

  async late_writes() {
    const tls = { caFile: "ca.pem" };
    const refused = new Client({ address, token: "wrong", tls });
    const client = new Client({ address, token: readFileSync("token", "utf8"), tls });
    async function chatter(stream) {
      for await (const _ of stream) {
        // The run ends while the event loop is held up.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
        stream.steer("More.");
      }
      return stream.outcome();
    }
    for (let i = 0; i < 30; i++) {
      await assert.rejects(refused.agent().stream("Go.").outcome(), { code: "UNAUTHENTICATED" });
      assert.equal((await chatter(client.agent().stream("Go."))).output, "Hi.");
      const invalid = chatter(client.agent("main", { output: Tree }).stream("Go."));
      await assert.rejects(invalid, { name: "StructuredOutputError", code: "FAILED_PRECONDITION" });
    }
  },

  async serving() {
    await assert.rejects(serveTools({}, "0.0.0.0:0"), /credentials/);
    const server = await serveTools({}, "unix:tools.sock");
    await assert.rejects(serveTools({}, "unix:tools.sock"), /EADDRINUSE/);
    console.log(`${statSync("tools.sock").mode}`);
    server.forceShutdown();
  },

  foreign_folder() {
    const stranger = process.geteuid() + 1;
    process.env.XDG_RUNTIME_DIR = process.cwd();
    process.geteuid = () => stranger;
    assert.throws(() => new Client(), /another user/);
  },

  async particulars() {
    const input = z.object({ schema: z.string() });
    const cycle = {};
    cycle.self = cycle;
    const tools = {
      map: tool({ input, execute: () => new Map([["a", 1n]]) }),
      nothing: tool({ input, execute() {} }),
      broken: tool({ input, execute: () => Promise.reject("half \ud83d") }),
      unwritable: tool({ input, execute: () => cycle }),
    };
    const results = (await agent({ tools }).run("Go.")).output;
    assert.match(results, /^\{"a":1\}\nnull\n.*half \ufffd\n.*circular/);

    await numbersKeepTheirDigits();
    const bounded = z.object({ n: z.uint64().gt(2n ** 63n) });
    const { inputSchemaJson } = tool({ input: bounded, execute() {} }).declaration;
    assert.match(inputSchemaJson, /"minimum":9223372036854775809,"maximum":18446744073709551615/);
    assert.throws(() => agent({ output: z.object({ ids: z.set(z.int()) }) }), /set, at .*ids/);
    assert.throws(() => new Client(address), /\{ address \}/);
    await assert.rejects(agent().run({ prompt: "Go." }), /first argument/);
  },
};

await cases[name]();
