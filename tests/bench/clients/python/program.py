"""The program of ../README.md. Its first argument is `blocking` or `asyncio`."""

import asyncio
import concurrent.futures
import json
import queue
import sys

import grpc
import pydantic
import tenon
from tenon.v1.agent_service_pb2 import ConverseRequest
from tenon.v1.agent_service_pb2_grpc import AgentServiceStub
from tenon.v1.run_pb2 import RunRequest
from tenon.v1.tool_pb2 import Tool

VARIANT, ADDRESS = sys.argv[1:]
PROMPT = "Resolve the billing question."


class Support(pydantic.BaseModel):
    answer: str
    actionsTaken: list[str]
    needsHuman: bool


class StockArguments(pydantic.BaseModel):
    sku: str


def stock(sku: str):
    return {"left": 3}


@tenon.tool(name="stock")
async def async_stock(sku: str):
    return {"left": 3}


SCHEMA = json.dumps(Support.model_json_schema())
STOCK = Tool(name="stock", input_schema_json=json.dumps(StockArguments.model_json_schema()))
threads = concurrent.futures.ThreadPoolExecutor()


def request(work):
    return RunRequest(agent_id=work, prompt=PROMPT, output_schema={"json": SCHEMA})


def raw(stub, work):
    if work == "plain":
        return Support.model_validate_json(stub.Run(request(work)).response.output_json)
    outbox = queue.SimpleQueue()
    outbox.put(ConverseRequest(start={"run": request(work), "tools": [STOCK]}))

    def serve(call):
        result = json.dumps(stock(StockArguments.model_validate_json(call.arguments_json).sku))
        outbox.put(ConverseRequest(tool_result={"call_id": call.id, "result_json": result}))

    for event in stub.Converse(iter(outbox.get, None)):
        if event.HasField("tool_request"):
            threads.submit(serve, event.tool_request.call)
    outbox.put(None)
    return Support.model_validate_json(event.response.output_json)


async def async_raw(stub, work):
    if work == "plain":
        return Support.model_validate_json((await stub.Run(request(work))).response.output_json)
    outbox, tasks = asyncio.Queue(), []
    outbox.put_nowait(ConverseRequest(start={"run": request(work), "tools": [STOCK]}))

    async def requests():
        while message := await outbox.get():
            yield message

    async def serve(call):
        arguments = StockArguments.model_validate_json(call.arguments_json)
        result = json.dumps(await async_stock.function(arguments.sku))
        outbox.put_nowait(ConverseRequest(tool_result={"call_id": call.id, "result_json": result}))

    async for event in stub.Converse(requests()):
        if event.HasField("tool_request"):
            tasks.append(asyncio.create_task(serve(event.tool_request.call)))
    outbox.put_nowait(None)
    return Support.model_validate_json(event.response.output_json)


def commands(client, tool):
    """Yields the agent, or None for the raw layer, and the work of each run."""
    agents = {
        "plain": client.agent("plain", output=Support),
        "tools": client.agent("tools", output=Support, tools=[tool]),
    }
    for command in map(json.loads, sys.stdin):
        agent = agents[command["work"]] if command["layer"] == "thin" else None
        yield from [(agent, command["work"])] * command["runs"]
        print("{}", flush=True)


def blocking():
    stub = AgentServiceStub(grpc.insecure_channel(ADDRESS))
    for agent, work in commands(tenon.Client(ADDRESS), stock):
        output = agent.run(PROMPT).output if agent else raw(stub, work)
        assert output.needsHuman is False


async def awaiting():
    stub = AgentServiceStub(grpc.aio.insecure_channel(ADDRESS))
    for agent, work in commands(tenon.AsyncClient(ADDRESS), async_stock):
        output = (await agent.run(PROMPT)).output if agent else await async_raw(stub, work)
        assert output.needsHuman is False


if VARIANT == "blocking":
    blocking()
else:
    asyncio.run(awaiting())
