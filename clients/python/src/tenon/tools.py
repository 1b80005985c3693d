"""Plain functions as tools."""

import asyncio
import concurrent.futures
import contextvars
import dataclasses
import functools
import inspect
import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Generic, ParamSpec, TypeVar

import pydantic

from tenon.schemas import schema_json, to_json
from tenon.v1 import tool_pb2

P = ParamSpec("P")
R = TypeVar("R")
Function = Callable[..., Any]
# `result_json` or `error`, as both ToolResult and CallToolResponse name them.
Result = dict[str, Any]

_log = logging.getLogger("tenon")


@dataclasses.dataclass(slots=True)
class ToolContext:
    """A tool's parameter of this type is filled in by the client, and hidden from the model."""

    # The run's `context`.
    values: Mapping[str, str]
    # The same whenever this one call is sent again.
    idempotency_key: str


class Tool(Generic[P, R]):
    """A function and its declaration. It can still be called as the function."""

    def __init__(self, function: Callable[P, R], declaration: tool_pb2.Tool) -> None:
        self.function = function
        self.declaration = declaration
        self._is_async = inspect.iscoroutinefunction(function)
        inner, bound = function, dict[str, Any]()
        if isinstance(function, functools.partial):
            inner, bound = function.func, function.keywords
        declaration.name = declaration.name or getattr(inner, "__name__", type(inner).__name__)
        declaration.description = declaration.description or inspect.getdoc(inner) or ""

        # What a partial has bound is not the model's to set.
        signature = inspect.signature(function, eval_str=True)
        parameters = [p for p in signature.parameters.values() if p.name not in bound]
        self._context_names = [p.name for p in parameters if p.annotation is ToolContext]
        # Fields take the parameters' names only as aliases, since a model reserves some names.
        self._names = {f"p_{p.name}": p.name for p in parameters if p.annotation is not ToolContext}
        fields: dict[str, Any] = {
            field: _field(declaration.name, signature.parameters[name])
            for field, name in self._names.items()
        }
        config = pydantic.ConfigDict(extra="forbid")
        model = pydantic.create_model(declaration.name, __config__=config, **fields)
        self._arguments = pydantic.TypeAdapter(model)
        declaration.input_schema_json = schema_json(self._arguments)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type) -> "Tool[..., R]":
        """Binds a decorated method."""
        if instance is None:
            return self
        declaration = tool_pb2.Tool()
        declaration.CopyFrom(self.declaration)
        method: Function = self.function
        return Tool(functools.partial(method, instance), declaration)

    def call(self, arguments_json: str, context: ToolContext) -> Result:
        """Runs the function on this thread. An exception becomes an error for the model."""
        try:
            value = self._start(arguments_json, context)
            if inspect.iscoroutine(value):
                value = asyncio.run(value)
            return {"result_json": to_json(value)}
        except Exception as error:
            return self._failed(error)

    async def call_async(self, arguments_json: str, context: ToolContext) -> Result:
        """Like `call`, but a function that is not async runs on another thread."""
        try:
            if self._is_async:
                value = self._start(arguments_json, context)
            else:
                value = await asyncio.wrap_future(in_thread(self._start, arguments_json, context))
            if inspect.isawaitable(value):
                value = await value
            return {"result_json": to_json(value)}
        except Exception as error:
            return self._failed(error)

    def _start(self, arguments_json: str, context: ToolContext) -> Any:
        given = self._arguments.validate_json(arguments_json).__dict__
        arguments = {name: given[field] for field, name in self._names.items()}
        function: Function = self.function
        return function(**arguments, **dict.fromkeys(self._context_names, context))

    def _failed(self, error: Exception) -> Result:
        _log.info("tool %s failed", self.declaration.name, exc_info=error)
        return {"error": f"{type(error).__name__}: {error}".encode(errors="replace").decode()}


def _field(tool_name: str, parameter: inspect.Parameter) -> tuple[Any, Any]:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"tool {tool_name}: `{parameter}` cannot be passed by name")
    hint = Any if parameter.annotation is parameter.empty else parameter.annotation
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[hint, pydantic.Field(alias=parameter.name)], default


def tool(
    *,
    name: str = "",
    description: str = "",
    approval: bool = False,
    idempotent: bool = False,
    timeout: float | None = None,
) -> Callable[[Callable[P, R]], Tool[P, R]]:
    """A decorator, needed only to set one of these. `timeout` is in seconds, by default 60."""

    def declare(function: Callable[P, R]) -> Tool[P, R]:
        declaration = tool_pb2.Tool(name=name, description=description, idempotent=idempotent)
        if approval:
            declaration.approval = tool_pb2.APPROVAL_REQUIRED
        if timeout is not None:
            declaration.timeout.FromNanoseconds(round(timeout * 1e9))
        return Tool(function, declaration)

    return declare


def by_name(functions: Iterable[Function]) -> dict[str, Tool[..., Any]]:
    tools: dict[str, Tool[..., Any]] = {}
    for function in functions:
        each = function if isinstance(function, Tool) else tool()(function)
        if tools.setdefault(each.declaration.name, each) is not each:
            raise ValueError(f"two tools are named {each.declaration.name}")
    return tools


def new_threads() -> concurrent.futures.ThreadPoolExecutor:
    """A pool in which no tool waits for another. The daemon limits the calls in flight."""
    return concurrent.futures.ThreadPoolExecutor(sys.maxsize, "tenon-tool")


_threads = new_threads()


def in_thread(function: Callable[..., R], *args: object) -> concurrent.futures.Future[R]:
    """Runs a function on another thread, with this one's context variables."""
    return _threads.submit(contextvars.copy_context().run, function, *args)
