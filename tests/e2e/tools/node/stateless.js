// A server on the official SDK that speaks only the stateless protocol of 2026-07-28.
//   node stateless.js stdio|http
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { McpServer, createMcpHandler, fromJsonSchema } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const say = (text) => ({ content: [{ type: "text", text }] });
const inputSchema = fromJsonSchema({
  type: "object",
  properties: { region: { type: "string", "x-mcp-header": "Region" } },
  required: ["region"],
});
let grown = false;
let handler;

function build() {
  const server = new McpServer(
    { name: "stateless", version: "1" },
    { cacheHints: { "tools/list": { ttlMs: 3600000 } } },
  );
  const addGrown = () => server.registerTool("grown", {}, () => say("new"));
  server.registerTool("greet", { inputSchema }, ({ region }) => say(`Hello, ${region}.`));
  server.registerTool("grow", {}, () => {
    grown = true;
    handler ? handler.notify.toolsChanged() : addGrown();
    return say("grown");
  });
  if (grown) addGrown();
  return server;
}

if (process.argv[2] === "stdio") {
  serveStdio(build, { legacy: "reject" });
} else {
  handler = createMcpHandler(build, { legacy: "reject" });
  createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : null;
    const answer = await handler.fetch(
      new Request("http://127.0.0.1/mcp", { method, headers, body, duplex: "half" }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  }).listen();
}
