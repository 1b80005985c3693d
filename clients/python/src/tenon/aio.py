"""The client for asyncio. Each class is its namesake in blocking.py, awaited."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any, Self, TypeVar, Unpack, overload

import grpc

from tenon import errors
from tenon.agent import BaseAgent, BaseStream, Cancellable, RunOptions, Target
from tenon.aio_status import TrueStatus
from tenon.connection import Tls, Token, open_channel
from tenon.outcomes import Outcome
from tenon.tools import Function, Tool, ToolContext
from tenon.v1.agent_service_pb2 import ConverseRequest
from tenon.v1.agent_service_pb2_grpc import AgentServiceStub
from tenon.v1.event_pb2 import RunEvent
from tenon.v1.run_pb2 import Resume

T = TypeVar("T")


class AsyncStream(BaseStream[T]):
    """A run's events. Leaving its loop early cancels it, as does cancelling the reading task."""

    async def __aiter__(self) -> AsyncIterator[RunEvent]:
        if self._call is not None:
            return
        call = self._open(self._requests())
        status = TrueStatus(call)
        try:
            async for event in call:
                if self._take(event):
                    yield event
        except grpc.RpcError as failure:
            if real := await status.behind(failure):
                raise self._failure(real) from None
        except asyncio.CancelledError:
            # gRPC raises this for a cancelled call too, though nobody cancelled the task.
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            raise errors.cancelled() from None
        finally:
            self.cancel()

    async def outcome(self) -> Outcome[T]:
        """How the run ended. Await it after the loop, or instead of one."""
        async for _ in self:
            pass
        return self._outcome()

    async def _requests(self) -> AsyncIterator[ConverseRequest]:
        while (request := await self._outbox.get()) is not None:
            yield request

    def _start_tool(
        self, tool: Tool[..., Any], call_id: str, arguments_json: str, context: ToolContext
    ) -> Cancellable:
        async def run() -> None:
            self._answer(call_id, await tool.call_async(arguments_json, context))

        return asyncio.create_task(run())


class AsyncAgent(BaseAgent[T]):
    """Made by `AsyncClient.agent`. Keep it: any number of tasks may use it at once."""

    async def run(self, prompt: str | Resume, **options: Unpack[RunOptions]) -> Outcome[T]:
        """Runs the agent to its end, or raises TenonError."""
        if self._tools:
            return await self.stream(prompt, **options).outcome()
        request, call_options = self._prepare(prompt, options)
        try:
            return self._outcome(await self._stub.Run(request, **call_options))
        except grpc.RpcError as failure:
            raise errors.from_failure(failure) from None

    def stream(self, prompt: str | Resume, **options: Unpack[RunOptions]) -> AsyncStream[T]:
        return AsyncStream(self, asyncio.Queue(), prompt, options)


class AsyncClient:
    """Like `Client`. Create it on the event loop that will use it."""

    def __init__(
        self,
        address: str | None = None,
        *,
        token: Token | None = None,
        tls: Tls | bool | None = None,
    ) -> None:
        self.channel: grpc.aio.Channel = open_channel(grpc.aio, address, tls)
        self._stub = AgentServiceStub(self.channel)
        self._token = token

    @overload
    def agent(
        self, target: Target = None, *, output: type[T], tools: Iterable[Function] = ()
    ) -> AsyncAgent[T]: ...
    @overload
    def agent(
        self, target: Target = None, *, output: object = None, tools: Iterable[Function] = ()
    ) -> AsyncAgent[Any]: ...
    def agent(
        self, target: Target = None, *, output: object = None, tools: Iterable[Function] = ()
    ) -> AsyncAgent[Any]:
        return AsyncAgent(self._stub, self._token, target, output, tools)

    async def close(self) -> None:
        await self.channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
