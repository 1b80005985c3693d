"""The Python half of ../test_python_and_typescript.py. Arguments: a function and an address."""

import asyncio
import contextlib
import contextvars
import dataclasses
import datetime
import decimal
import functools
import inspect
import json
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Annotated, Literal
from unittest import mock

import grpc
import pydantic
import tenon
from tenon.v1.agent_pb2 import Agent
from tenon.v1.error_pb2 import RunError

NAME, ADDRESS = sys.argv[1:]


@contextlib.contextmanager
def raises(kind, text=""):
    try:
        yield
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]
    lives: int


@dataclasses.dataclass
class Dog:
    kind: Literal["dog"]
    chip: int


class Tree(pydantic.BaseModel):
    name: str
    size: int
    children: list["Tree"]


class Order(pydantic.BaseModel):
    pets: list[Annotated[Cat | Dog, pydantic.Field(discriminator="kind")]]
    reference: int | str
    note: str = "none"
    parent: str | None
    stock: dict[str, int]
    corner: tuple[float, str]
    tree: Tree
    due: datetime.date
    placed: datetime.datetime
    email: pydantic.EmailStr


def rich_types():
    placed = []

    def place(order: Order):
        placed.append(order)
        return {order.tree.size}

    order = tenon.Client(ADDRESS).agent(output=Order, tools=[place]).run("Go.").output

    assert placed == [order]
    assert dict(order) == {
        "pets": [Dog("dog", 7), Cat(kind="cat", lives=9)],
        "reference": "A-1",
        "note": "none",
        "parent": None,
        "stock": {"tea": 2, "__proto__": 1},
        "corner": (1.5, "north"),
        "tree": Tree(name="a", size=2**64, children=[Tree(name="b", size=1, children=[])]),
        "due": datetime.date(2027, 2, 28),
        "placed": datetime.datetime(2027, 1, 2, 2, 4, 5, tzinfo=datetime.UTC),
        "email": "ana@example.com",
    }


def other_outputs():
    client = tenon.Client(ADDRESS)
    assert client.agent(output=list[int]).run("Go.").output == [1, 2**70]
    assert client.agent().run("Go.").output == {"id": 2**70}


def own_rules():
    def even(n):
        assert n % 2 == 0, "must be even"
        return n

    class Count(pydantic.BaseModel):
        n: Annotated[int, pydantic.AfterValidator(even)]

    def halve(n: Annotated[int, pydantic.AfterValidator(even)]):
        return n // 2

    with raises(tenon.OutputTypeError, "must be even"):
        tenon.Client(ADDRESS).agent(output=Count, tools=[halve]).run("Go.")


async def stopped_tools():
    stopped = asyncio.Queue()

    async def wait(name):
        try:
            await asyncio.Event().wait()
        finally:
            stopped.put_nowait(name)

    @tenon.tool(timeout=0.1)
    async def brief():
        await wait("brief")

    async def endless():
        run.cancel()
        await wait("endless")

    async with tenon.AsyncClient(ADDRESS) as client:
        run = asyncio.create_task(client.agent(tools=[brief, endless]).run("Go."))
        with raises(asyncio.CancelledError):
            await run
        assert [await stopped.get(), await stopped.get()] == ["brief", "endless"]


def leaving_the_loop():
    agent = tenon.Client(ADDRESS).agent()
    stream = agent.stream("Go.")
    for event in stream:
        if event.HasField("text_delta"):
            break
    assert agent.run("Has it hung up?").output == "True"
    with raises(tenon.TenonError, "CANCELLED"):
        stream.outcome()


async def cancelled_call():
    async with tenon.AsyncClient(ADDRESS) as client:
        for tools in [], [other_outputs]:
            with raises(TimeoutError):
                async with asyncio.timeout(0.1):
                    await client.agent(tools=tools).run("Go.")


def steering():
    def pause():
        stream.steer("In German.")

    inline = Agent(provider="mock", model="gpt-5.2", instructions="Be brief.")
    stream = tenon.Client(ADDRESS).agent(inline, tools=[pause]).stream("Go.")
    assert stream.outcome().output == "Fertig."


def credentials():
    tokens = [Path("token").read_text(), "wrong"]
    tls = tenon.Tls("ca.pem", "cert.pem", "key.pem")
    agent = tenon.Client(ADDRESS, token=tokens.pop, tls=tls).agent()
    with raises(tenon.TenonError, "UNAUTHENTICATED"):
        agent.run("Go.")
    assert agent.run("Go.").output == "Welcome."


async def late_writes():
    token, tls = Path("token").read_text(), tenon.Tls("ca.pem")
    async with (
        tenon.AsyncClient(ADDRESS, token="wrong", tls=tls) as refused,
        tenon.AsyncClient(ADDRESS, token=token, tls=tls) as client,
    ):

        async def chatter(stream):
            async for _ in stream:
                time.sleep(0.005)  # The run ends while the event loop is held up.
                stream.steer("More.")
            return await stream.outcome()

        for _ in range(30):
            with raises(tenon.TenonError, "UNAUTHENTICATED"):
                await refused.agent().stream("Go.").outcome()
            assert (await chatter(client.agent().stream("Go."))).output == "Hi."
            with raises(tenon.StructuredOutputError, "FAILED_PRECONDITION"):
                await chatter(client.agent(output=Cat).stream("Go."))


def serving():
    service = tenon.ToolService([other_outputs])
    with raises(ValueError, "credentials"):
        service.serve("0.0.0.0:0")
    server = service.serve("unix:tools.sock")
    print(os.stat("tools.sock").st_mode)
    server.stop(None).wait()


def foreign_folder():
    os.environ["XDG_RUNTIME_DIR"] = os.getcwd()
    stranger = mock.patch("os.geteuid", return_value=os.geteuid() + 1)
    with stranger, raises(PermissionError, "another user"):
        tenon.Client()


def particulars():
    user = contextvars.ContextVar("user")
    user.set("ana")

    class Desk:
        @tenon.tool(idempotent=True)
        def method(self, schema: "str", _limit: int = pydantic.Field(5, ge=1)):
            return f"{schema} {_limit} {user.get()}"

    def bound(schema: str, tenant: str):
        return tenant

    def broken(schema: str):
        raise ValueError("half \ud83d")

    def unwritable(schema: str):
        return object()

    partial = tenon.tool()(functools.partial(bound, tenant="acme"))
    client = tenon.Client(ADDRESS)
    results = client.agent(tools=[Desk().method, partial, broken, unwritable]).run("Go.").output
    first, second, third, fourth = results.splitlines()
    assert (first, second) == ("x 5 ana", "acme")
    assert "ValueError: half ?" in third and "Unable to serialize" in fourth
    assert "tenant" not in partial.declaration.input_schema_json
    assert Desk().method("y", 1) == "y 1 ana"

    with raises(TypeError, "*words"):
        client.agent(tools=[lambda *words: None])
    with raises(ValueError, "two tools are named bound"):
        client.agent(tools=[bound, partial])

    def book(price: decimal.Decimal, at: pydantic.NaiveDatetime):
        pass

    schema = json.loads(tenon.tool()(book).declaration.input_schema_json)
    assert [set(each) for each in schema["properties"].values()] == [{"type", "pattern"}] * 2

    error = tenon.TenonError(grpc.StatusCode.ABORTED, RunError(message="Why."))
    assert str(pickle.loads(pickle.dumps(error))) == "ABORTED: Why."


if inspect.iscoroutine(started := globals()[NAME]()):
    asyncio.run(started)
