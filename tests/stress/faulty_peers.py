"""Slow providers and tools, a share of whose calls fail."""

import asyncio
import collections
import json
import random

import grpc

from tests.stress.crowd import Server, events, number_in
from tests.support import PROTOCOLS, call, obj, pb, reply
from tests.support.providers.script import sse, to_json

FAULTS = ("reset", "stall", "cut", "429", "500", "garbage")
GRPC_FAULTS = {
    "reset": grpc.StatusCode.UNAVAILABLE,
    "cut": grpc.StatusCode.CANCELLED,
    "429": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "500": grpc.StatusCode.INTERNAL,
}
ARGUMENTS = obj(run="integer")
SCHEMA = {
    "type": "object",
    "properties": {
        "run": {"type": "integer"},
        "code": {"type": "string", "pattern": "^[A-Z]{2}$"},
        "note": {"type": "string", "maxLength": 12},
    },
    "required": ["run", "code"],
    "additionalProperties": False,
}
REJECTED = "rejected-text"


class FaultyPeers(Server):
    """Every protocol's provider and an MCP server over HTTP, and the methods of a ToolService."""

    def __init__(self, pace, share, seed):
        super().__init__(self._route)
        self.counts = collections.Counter()
        # How often each run's call of each tool arrived.
        self.calls = collections.Counter()
        self.open_tool_calls = 0
        # While it is clear, requests wait unanswered.
        self.flowing = asyncio.Event()
        self.flowing.set()
        self._pace = pace
        self._share = share
        self._random = random.Random(seed)

    def _delay(self):
        return self._random.uniform(0, 2 * self._pace)

    def _fault(self, peer):
        fault = self._random.choice(FAULTS) if self._random.random() < self._share else "fine"
        self.counts[f"{peer} {fault}"] += 1
        return fault

    async def _route(self, exchange):
        await self.flowing.wait()
        if exchange.path == "/mcp":
            return await self._serve_mcp(exchange)
        kind = max((kind for kind in PROTOCOLS if exchange.path.startswith(f"/{kind}/")), key=len)
        said = self._say(number_in(exchange.body), has_results=b"call-by-grpc" in exchange.body)
        await self._stream(exchange, "provider", b"".join(events(kind, said)), kind)

    def _say(self, run, has_results):
        if not has_results:
            tools = ("by_grpc", "by_mcp")
            return reply(*(call(t, {"run": run}, f"call-{t.replace('_', '-')}") for t in tools))
        good = {"run": run, "code": "OK"}
        answers = [good | {"note": "é倉📦"}, good | {"note": None}, *[good] * 8]
        answers += [good | {"code": REJECTED}, good | {REJECTED: 1}]
        texts = [*map(to_json, answers), f"{to_json(good)} {REJECTED}"]
        return reply(self._random.choice(texts), delta=16)

    async def _stream(self, exchange, peer, body, kind="openai/chat"):
        fault = self._fault(peer)
        await exchange.pause(self._delay())
        if fault.isdigit():
            exchange.begin(fault, "application/json")
            return exchange.end(to_json(PROTOCOLS[kind].error_body(int(fault), "No.")).encode())
        exchange.begin(200, PROTOCOLS[kind].CONTENT_TYPE)
        half = self._random.randrange(len(body) - 20)
        exchange.send(body[:half])
        await exchange.pause(None if fault == "stall" else self._delay())
        if fault == "reset":
            return exchange.reset()
        endings = {"cut": b"", "garbage": self._random.randbytes(200) + b"\n\n"}
        exchange.end(endings.get(fault, body[half:]))

    async def _serve_mcp(self, exchange):
        message = json.loads(exchange.body) if exchange.method == "POST" else {}
        if "id" not in message:
            exchange.begin(202 if message else 405)
            return exchange.end()
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "by_mcp", "inputSchema": ARGUMENTS}]},
            "tools/call": {"content": [{"type": "text", "text": "done"}]},
        }[message["method"]]
        body = sse({"jsonrpc": "2.0", "id": message["id"], "result": result})
        if message["method"] == "tools/call":
            self.calls["by_mcp", message["params"]["arguments"]["run"]] += 1
            return await self._stream(exchange, "mcp", body)
        exchange.begin()
        exchange.end(body)

    async def ListTools(self, request, context):
        tool = pb.Tool(name="by_grpc", input_schema_json=to_json(ARGUMENTS))
        return pb.ListToolsResponse(tools=[tool])

    async def CallTool(self, request, context):
        self.calls["by_grpc", json.loads(request.arguments_json)["run"]] += 1
        fault = self._fault("grpc")
        self.open_tool_calls += 1
        try:
            await (asyncio.Future() if fault == "stall" else asyncio.sleep(self._delay()))
        finally:
            self.open_tool_calls -= 1
        if fault in GRPC_FAULTS:
            await context.abort(GRPC_FAULTS[fault], "No.")
        return pb.CallToolResponse(result_json='{"a":\0' if fault == "garbage" else '"done"')
