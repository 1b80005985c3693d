"""A tenon.v1.ToolService made of plain functions, which records its calls."""

import json
import tempfile
import threading
from concurrent import futures

import grpc

from tests.support.protos import pb
from tests.support.waiting import PATIENCE, Record


class ToolError(Exception):
    """Raised by a tool to give the model an error."""


class ToolServer:
    """Add tools before the daemon starts. `source` goes into an agent's `tools`."""

    def __init__(self):
        # Every CallToolRequest, in order of arrival.
        self.calls = Record()
        # The calls to `hang` that Tenon gave up on.
        self.abandoned = Record()
        self._tools = {}
        self._current = threading.local()
        self._folder = tempfile.TemporaryDirectory(prefix="tenon-")
        self.address = f"unix:{self._folder.name}/tools.sock"
        self.source = {"grpc": self.address}
        self._server = None

    def add(self, name, function=lambda **_: "done", schema=None, description=None, **fields):
        """Offers a tool. The fields are those of the Tool message.

        The function gets the arguments by keyword. It returns a value for json.dumps, or a whole
        CallToolResponse.
        """
        tool = pb.Tool(name=name, description=description or f"The {name} tool.", **fields)
        if schema is not None:
            tool.input_schema_json = schema if isinstance(schema, str) else json.dumps(schema)
        self._tools[name] = tool, function
        if not self._server:
            self._start()

    @property
    def names(self):
        return list(self._tools)

    @property
    def context(self):
        """Inside a tool, its grpc.ServicerContext."""
        return self._current.context

    def arguments(self, name):
        """The arguments of each call to one tool."""
        return [json.loads(call.arguments_json) for call in self.calls if call.name == name]

    def hang(self, **arguments):
        """A tool function that returns only once its call has been cancelled or has timed out."""
        ended = threading.Event()
        if not self.context.add_callback(ended.set) or ended.wait(PATIENCE):
            self.abandoned.append(arguments)

    def ListTools(self, request, context):
        return pb.ListToolsResponse(tools=[tool for tool, _ in self._tools.values()])

    def CallTool(self, request, context):
        self.calls.append(request)
        self._current.context = context
        try:
            result = self._tools[request.name][1](**json.loads(request.arguments_json))
        except ToolError as error:
            return pb.CallToolResponse(error=str(error))
        if isinstance(result, pb.CallToolResponse):
            return result
        text = json.dumps(result, separators=(",", ":"), ensure_ascii=False)
        return pb.CallToolResponse(result_json=text)

    def _start(self):
        self._server = grpc.server(
            futures.ThreadPoolExecutor(32), options=[("grpc.max_receive_message_length", -1)]
        )
        pb.add_ToolServiceServicer_to_server(self, self._server)
        self._server.add_insecure_port(self.address)
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._server:
            self._server.stop(None)
        self._folder.cleanup()
