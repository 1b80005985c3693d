"""Pydantic AI with native output and no tracing. ../contenders.py describes the commands."""

import asyncio
import gc
import json
import sys
import time
from collections.abc import AsyncIterable, Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import httpx2
from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from pydantic import ConfigDict, Field, create_model
from pydantic_ai import Agent, NativeOutput, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

Json = dict[str, Any]
Run = Callable[[], Awaitable[Json]]


def to_type(schema: Json, name: str) -> Any:
    """The type that a user would write. Pydantic AI validates nothing against a raw schema."""
    match schema:
        case {"enum": values}:
            return Literal[tuple(values)]
        case {"type": "array"}:
            return list[to_type(schema["items"], name)]
        case {"type": "object"}:
            fields = {
                key: (to_type(each, key), ... if key in schema["required"] else None)
                for key, each in schema["properties"].items()
            }
            return create_model(name, __config__=ConfigDict(extra="forbid", strict=True), **fields)
        case {"type": "integer"}:
            return Annotated[int, Field(ge=schema.get("minimum"), le=schema.get("maximum"))]
    return {"string": str, "boolean": bool}[schema["type"]]


class Peer:
    def __init__(self, plan: Json) -> None:
        self.plan = plan
        self.expected = json.loads(plan["expected_json"])
        self.tool_calls = 0
        self.runs = {model: self.setup(model) for model in plan["models"]}

    def tool(self, spec: Json) -> Tool:
        arguments_type = to_type(json.loads(spec["input_schema_json"]), spec["name"])
        result = json.loads(spec["result_json"])

        async def execute(arguments: arguments_type) -> Json:
            self.tool_calls += 1
            return result

        return Tool(execute, name=spec["name"], description=spec["description"])

    def setup(self, model: str) -> Run:
        # By default, half of the held runs would queue, and some would time out connecting.
        http = DefaultAsyncHttpxClient(limits=httpx2.Limits(max_keepalive_connections=100))
        client = AsyncOpenAI(
            base_url=self.plan["base_url"], api_key="mock", http_client=http, timeout=600
        )
        agent = Agent(
            OpenAIChatModel(model, provider=OpenAIProvider(openai_client=client)),
            instructions=self.plan["instructions"],
            tools=[self.tool(spec) for spec in self.plan["tools"]],
            output_type=NativeOutput(to_type(self.plan["schema"], "output")),
            retries=self.plan["max_repairs"],
        )

        async def read_events(_: object, events: AsyncIterable[object]) -> None:
            async for _ in events:
                pass

        async def run() -> Json:
            result = await agent.run(self.plan["prompt"], event_stream_handler=read_events)
            return result.output.model_dump()

        return run

    async def load(self, model: str, runs: int, seconds: float, concurrency: int) -> None:
        deadline = time.monotonic() + seconds
        latencies, errors, self.tool_calls = [], [], 0

        async def worker() -> None:
            nonlocal runs
            while not errors and ((runs := runs - 1) >= 0 or time.monotonic() < deadline):
                begin = time.monotonic()
                try:
                    output = await self.runs[model]()
                    latencies.append((time.monotonic() - begin) * 1000)
                    if output != self.expected:
                        errors.append("wrong output")
                except Exception as error:
                    errors.append(repr(error))

        await asyncio.gather(*(worker() for _ in range(concurrency)))
        error = errors[0] if errors else ""
        answer({"latencies_ms": latencies, "tool_calls": self.tool_calls, "error": error})


def answer(value: Json) -> None:
    print(json.dumps(value), flush=True)


async def main() -> None:
    peer = Peer(json.loads(Path(sys.argv[1]).read_text()))
    answer({})
    async with asyncio.TaskGroup() as loads:
        while line := await asyncio.to_thread(sys.stdin.readline):
            command = json.loads(line)
            if command == "collect":
                gc.collect()
                answer({})
            else:
                loads.create_task(peer.load(**command))


asyncio.run(main())
