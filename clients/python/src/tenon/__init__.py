"""A client for the Tenon daemon. `tenon.v1` has the generated messages and stubs."""

from tenon.agent import RunOptions, answer, approve, deny, resume
from tenon.aio import AsyncAgent, AsyncClient, AsyncStream
from tenon.blocking import Agent, Client, Stream
from tenon.connection import Tls
from tenon.errors import OutputTypeError, StructuredOutputError, TenonError
from tenon.outcomes import Blocked, Interaction, Outcome, Response
from tenon.tool_service import AsyncToolService, ToolService
from tenon.tools import Tool, ToolContext, tool
from tenon.v1.message_pb2 import Media

__all__ = [
    "Agent",
    "AsyncAgent",
    "AsyncClient",
    "AsyncStream",
    "AsyncToolService",
    "Blocked",
    "Client",
    "Interaction",
    "Media",
    "Outcome",
    "OutputTypeError",
    "Response",
    "RunOptions",
    "Stream",
    "StructuredOutputError",
    "TenonError",
    "Tls",
    "Tool",
    "ToolContext",
    "ToolService",
    "answer",
    "approve",
    "deny",
    "resume",
    "tool",
]
