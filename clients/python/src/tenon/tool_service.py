"""Serves functions as a tenon.v1.ToolService, for an agent's `tools: [grpc: ADDRESS]`."""

import os
from collections.abc import Iterable
from typing import Any

import grpc

from tenon.connection import is_local
from tenon.tools import Function, ToolContext, by_name, new_threads
from tenon.v1.tool_service_pb2 import CallToolRequest, CallToolResponse, ListToolsResponse
from tenon.v1.tool_service_pb2_grpc import add_ToolServiceServicer_to_server

_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.so_reuseport", 0)]


class _Service:
    def __init__(self, tools: Iterable[Function]) -> None:
        self._tools = by_name(tools)
        self._list = ListToolsResponse(tools=[tool.declaration for tool in self._tools.values()])

    def add_to(self, server: grpc.Server | grpc.aio.Server) -> None:
        """Adds the service to your own server, with your own credentials."""
        add_ToolServiceServicer_to_server(self, server)

    def _bind(self, server: grpc.Server | grpc.aio.Server, address: str) -> None:
        if not is_local(address):
            raise ValueError(
                f"{address} is neither unix:PATH nor a loopback HOST:PORT, so anyone could call"
                " the tools; use add_to with a server that has credentials"
            )
        self.add_to(server)
        server.add_insecure_port(address)
        if address.startswith("unix:"):
            os.chmod(address.removeprefix("unix:"), 0o600)


def _context(request: CallToolRequest) -> ToolContext:
    return ToolContext(dict(request.context), request.idempotency_key)


def _unknown(request: CallToolRequest) -> CallToolResponse:
    return CallToolResponse(error=f"there is no tool named {request.name}")


class ToolService(_Service):
    """Runs each call on a thread."""

    def serve(self, address: str) -> grpc.Server:
        """Starts a server on a Unix socket or loopback port. Keep it, or it stops."""
        server = grpc.server(new_threads(), options=_OPTIONS)
        self._bind(server, address)
        server.start()
        return server

    def ListTools(self, _request: Any, _call: Any) -> ListToolsResponse:
        return self._list

    def CallTool(self, request: CallToolRequest, _call: Any) -> CallToolResponse:
        if not (tool := self._tools.get(request.name)):
            return _unknown(request)
        return CallToolResponse(**tool.call(request.arguments_json, _context(request)))


class AsyncToolService(_Service):
    """Runs async functions on the event loop, and others on threads."""

    async def serve(self, address: str) -> grpc.aio.Server:
        """Starts a server on a Unix socket or loopback port. Keep it, or it stops."""
        server = grpc.aio.server(options=_OPTIONS)
        self._bind(server, address)
        await server.start()
        return server

    async def ListTools(self, _request: Any, _call: Any) -> ListToolsResponse:
        return self._list

    async def CallTool(self, request: CallToolRequest, _call: Any) -> CallToolResponse:
        if not (tool := self._tools.get(request.name)):
            return _unknown(request)
        return CallToolResponse(**await tool.call_async(request.arguments_json, _context(request)))
