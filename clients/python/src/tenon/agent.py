"""What the blocking and the asyncio client share: all but the waiting."""

import abc
import json
from collections.abc import Iterable, Mapping
from typing import Any, Generic, Protocol, TypedDict, TypeVar

import pydantic

from tenon import errors
from tenon.connection import Token, call_metadata
from tenon.outcomes import Blocked, Interaction, Outcome, Response
from tenon.schemas import schema_json, to_json
from tenon.tools import Function, Result, Tool, ToolContext, by_name
from tenon.v1 import agent_pb2, outcome_pb2
from tenon.v1.agent_service_pb2 import ConverseRequest
from tenon.v1.error_pb2 import RunError
from tenon.v1.event_pb2 import RunEvent
from tenon.v1.message_pb2 import Media, Message, ToolResult
from tenon.v1.outcome_pb2 import Decision
from tenon.v1.run_pb2 import Resume, RunRequest, RunResponse

T = TypeVar("T")
# An agent's id, an agent defined in the request, or None for the daemon's only agent.
Target = str | agent_pb2.Agent | None


class RunOptions(TypedDict, total=False):
    """The first two are the gRPC call's; run.proto explains the others."""

    # In seconds.
    timeout: float | None
    metadata: Mapping[str, str]
    context: Mapping[str, str]
    session_id: str
    request_id: str
    attachments: Iterable[Media]
    messages: Iterable[Message]
    include_messages: bool
    stream_parts: bool


def resume(interaction_id: str, *decisions: Decision) -> Resume:
    """Give this to `run` or `stream` in place of a prompt."""
    return Resume(interaction_id=interaction_id, decisions=decisions)


def approve(*, call_id: str = "") -> Decision:
    """Without `call_id`, a decision settles all the calls that no other decision names."""
    return Decision(call_id=call_id, approve=True)


def deny(reason: str, *, call_id: str = "") -> Decision:
    return Decision(call_id=call_id, deny=reason)


def answer(value: object, *, call_id: str = "") -> Decision:
    return Decision(call_id=call_id, answer_json=to_json(value))


class BaseAgent(Generic[T]):
    """An agent with its output type and local tools, whose schemas are generated once."""

    def __init__(
        self, stub: Any, token: Token | None, target: Target, output: Any, tools: Iterable[Function]
    ) -> None:
        self._stub = stub
        self._token = token
        self._tools = by_name(tools)
        self._declarations = [tool.declaration for tool in self._tools.values()]
        self._output = None if output is None else pydantic.TypeAdapter[T](output)
        self._template = (
            RunRequest(agent_id=target) if isinstance(target, str) else RunRequest(agent=target)
        )
        if self._output:
            self._template.output_schema.json = schema_json(self._output)

    def _prepare(
        self, prompt: str | Resume, options: RunOptions
    ) -> tuple[RunRequest, dict[str, Any]]:
        """Returns the request, and the keyword arguments of its gRPC call."""
        fields: dict[str, Any] = dict(options)
        call = {
            "timeout": fields.pop("timeout", None),
            "metadata": call_metadata(self._token, fields.pop("metadata", None)),
        }
        if isinstance(prompt, Resume):
            return RunRequest(resume=prompt, **fields), call
        request = RunRequest(prompt=prompt, **fields)
        request.MergeFrom(self._template)
        return request, call

    def _outcome(self, end: RunResponse | RunEvent) -> Outcome[T]:
        if end.HasField("interaction"):
            pause = end.interaction
            return Interaction(pause.id, pause.approvals, pause.questions, end.run_id, pause.usage)
        if end.HasField("blocked"):
            block = end.blocked
            return Blocked(block.guardrail, block.reason, block.stage, end.run_id, block.usage)
        response = end.response
        return Response(self._read(response), end.run_id, response)

    def _read(self, response: outcome_pb2.Response) -> Any:
        text = response.output_json
        if self._output is None:
            return json.loads(text) if text else response.text
        try:
            return self._output.validate_json(text)
        except pydantic.ValidationError as error:
            raise errors.OutputTypeError(str(error), text) from error


class Cancellable(Protocol):
    def cancel(self) -> object: ...


class BaseStream(abc.ABC, Generic[T]):
    """One Converse call. It starts when it is first read."""

    def __init__(
        self, agent: BaseAgent[T], outbox: Any, prompt: str | Resume, options: RunOptions
    ) -> None:
        self._agent = agent
        # A queue of requests, which None ends.
        self._outbox = outbox
        request, self._call_options = agent._prepare(prompt, options)
        self._call: Cancellable | None = None
        self._closed = False
        self._running: dict[str, Cancellable] = {}
        self._end: RunEvent | None = None
        self._error: RunError | None = None
        self._failed: errors.TenonError | None = None
        outbox.put_nowait(ConverseRequest(start={"run": request, "tools": agent._declarations}))

    def steer(self, text: str) -> None:
        """Adds a user message before the model's next turn."""
        self._outbox.put_nowait(ConverseRequest(steer=text))

    def cancel(self) -> None:
        """Hangs up, which ends any run that is not durable. Reading on raises TenonError."""
        self._closed = True
        if self._call is not None:
            self._call.cancel()
        self._outbox.put_nowait(None)
        for task in list(self._running.values()):
            task.cancel()

    @abc.abstractmethod
    def _start_tool(
        self, tool: Tool[..., Any], call_id: str, arguments_json: str, context: ToolContext
    ) -> Cancellable:
        """Runs the tool in the background, and then `_answer`."""

    def _answer(self, call_id: str, result: Result) -> None:
        self._outbox.put_nowait(ConverseRequest(tool_result=ToolResult(call_id=call_id, **result)))

    def _open(self, requests: object) -> Any:
        self._call = self._agent._stub.Converse(requests, **self._call_options)
        if self._closed:
            self._call.cancel()
        return self._call

    def _take(self, event: RunEvent) -> bool:
        """Acts on an event, and returns whether the caller should see it."""
        kind = event.WhichOneof("event")
        if kind == "tool_request":
            request, call = event.tool_request, event.tool_request.call
            context = ToolContext(dict(request.context), request.idempotency_key)
            tool = self._agent._tools[call.name]
            self._running[call.id] = self._start_tool(tool, call.id, call.arguments_json, context)
            return False
        if kind == "tool_result":
            # A tool that is still running has timed out.
            if task := self._running.pop(event.tool_result.call_id, None):
                task.cancel()
        elif kind == "error":
            self._error = event.error
            return False
        elif kind in ("response", "interaction", "blocked"):
            self._end = event
        return True

    def _failure(self, failure: object) -> errors.TenonError:
        if not self._closed:
            self._failed = errors.from_failure(failure, self._error)
        return self._failed or errors.cancelled()

    def _outcome(self) -> Outcome[T]:
        if self._end is None:
            raise self._failed or errors.cancelled()
        return self._agent._outcome(self._end)
