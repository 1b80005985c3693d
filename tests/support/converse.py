"""The caller's end of AgentService.Converse."""

import json
import queue

from tests.support.daemon import Run
from tests.support.protos import pb
from tests.support.waiting import PATIENCE


def caller_tool(name, schema=None, **fields):
    text = json.dumps(schema) if schema else ""
    return pb.Tool(name=name, description=f"The {name} tool.", input_schema_json=text, **fields)


class Conversation:
    """Opens the stream. Send from `on_event`, or before calling `finish`."""

    def __init__(self, daemon, tools=(), start=True, **request):
        self._outbox = queue.SimpleQueue()
        if start:
            self.send(start=pb.ConverseStart(run=pb.RunRequest(**request), tools=tools))
        self.stream = daemon.agents.Converse(iter(self._outbox.get, None), timeout=PATIENCE)

    def send(self, **message):
        self._outbox.put(pb.ConverseRequest(**message))

    def answer(self, call_id, value):
        self.send(tool_result=pb.ToolResult(call_id=call_id, result_json=json.dumps(value)))

    def half_close(self):
        self._outbox.put(None)

    def finish(self, on_event=None, after=0):
        """Reads the stream to its end."""
        try:
            return Run.of_stream(self.stream, on_event, after)
        finally:
            self.half_close()

    def serve(self, after=0, **functions):
        """Answers each tool request with the function of its name, until the stream ends."""

        def on_event(event):
            if event.HasField("tool_request"):
                call = event.tool_request.call
                self.answer(call.id, functions[call.name](**json.loads(call.arguments_json)))

        return self.finish(on_event, after)
