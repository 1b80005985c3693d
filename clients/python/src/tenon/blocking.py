"""The client for threads."""

import queue
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar, Unpack, overload

import grpc

from tenon import errors
from tenon.agent import BaseAgent, BaseStream, Cancellable, RunOptions, Target
from tenon.connection import Tls, Token, open_channel
from tenon.outcomes import Outcome
from tenon.tools import Function, Tool, ToolContext, in_thread
from tenon.v1.agent_service_pb2_grpc import AgentServiceStub
from tenon.v1.event_pb2 import RunEvent
from tenon.v1.run_pb2 import Resume

T = TypeVar("T")


class Stream(BaseStream[T]):
    """A run's events. Leaving its `for` loop early cancels it, as does `cancel` from any thread."""

    def __iter__(self) -> Iterator[RunEvent]:
        if self._call is not None:
            return
        try:
            yield from filter(self._take, self._open(iter(self._outbox.get, None)))
        except grpc.RpcError as failure:
            raise self._failure(failure) from None
        finally:
            self.cancel()

    def outcome(self) -> Outcome[T]:
        """How the run ended. Call it after the loop, or instead of one."""
        for _ in self:
            pass
        return self._outcome()

    def _start_tool(
        self, tool: Tool[..., Any], call_id: str, arguments_json: str, context: ToolContext
    ) -> Cancellable:
        return in_thread(lambda: self._answer(call_id, tool.call(arguments_json, context)))


class Agent(BaseAgent[T]):
    """Made by `Client.agent`. Keep it: any number of threads may use it at once."""

    def run(self, prompt: str | Resume, **options: Unpack[RunOptions]) -> Outcome[T]:
        """Runs the agent to its end, or raises TenonError."""
        if self._tools:
            return self.stream(prompt, **options).outcome()
        request, call_options = self._prepare(prompt, options)
        try:
            return self._outcome(self._stub.Run(request, **call_options))
        except grpc.RpcError as failure:
            raise errors.from_failure(failure) from None

    def stream(self, prompt: str | Resume, **options: Unpack[RunOptions]) -> Stream[T]:
        return Stream(self, queue.SimpleQueue(), prompt, options)


class Client:
    """A connection to the daemon. TLS is the default for an address on another host."""

    def __init__(
        self,
        address: str | None = None,
        *,
        token: Token | None = None,
        tls: Tls | bool | None = None,
    ) -> None:
        self.channel: grpc.Channel = open_channel(grpc, address, tls)
        self._stub = AgentServiceStub(self.channel)
        self._token = token

    @overload
    def agent(
        self, target: Target = None, *, output: type[T], tools: Iterable[Function] = ()
    ) -> Agent[T]: ...
    @overload
    def agent(
        self, target: Target = None, *, output: object = None, tools: Iterable[Function] = ()
    ) -> Agent[Any]: ...
    def agent(
        self, target: Target = None, *, output: object = None, tools: Iterable[Function] = ()
    ) -> Agent[Any]:
        """`output` is any type that pydantic supports. Without it, the agent's own applies."""
        return Agent(self._stub, self._token, target, output, tools)

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
