"""Replies for MockProvider.script, the same for every protocol.

reply("Plain text.")
reply(Reasoning("Let me look.", signature="c2ln"), call("stock", {"sku": "K7"}))
reply('{"rows":["a', stop="length", usage=Usage(input=40, output=9))
reply("Half a", ending="cut")
answer({"left": 3})                 # as text, or through the output tool if one is offered
HttpError(429, headers={"retry-after": "30"})
Raw([b"data: ...\\n\\n"])
lambda request: reply(request.last_text)
"""

import dataclasses
import json
import threading

OUTPUT_TOOL = "final_answer"


def to_json(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sse(data, event=None, newline="\n"):
    """One server-sent event. `data` is a value, or text to send as it is."""
    lines = [f"event: {event}"] if event else []
    lines += [f"data: {data if isinstance(data, str) else to_json(data)}", "", ""]
    return newline.join(lines).encode()


@dataclasses.dataclass
class Call:
    name: str
    # Text, so that it can be broken.
    arguments: str
    # Default: a new one.
    id: str | None = None


@dataclasses.dataclass
class Reasoning:
    text: str
    # Default: a new one. The provider demands it back beside the reply's calls.
    signature: str | None = None


@dataclasses.dataclass
class Refusal:
    text: str = "Declined."


@dataclasses.dataclass
class Usage:
    """Counted as Tenon counts: `input` includes `cached`, and `output` includes `reasoning`."""

    input: int = 10
    output: int = 5
    cached: int = 0
    reasoning: int = 0


class Gate:
    """Holds a reply after `share` of its chunks, until it is opened or Tenon hangs up."""

    def __init__(self, share=0.0):
        self.share = share
        self.opened = threading.Event()

    def open(self):
        self.opened.set()


@dataclasses.dataclass
class Reply:
    # Strings, Calls, Reasonings and Refusals.
    parts: tuple
    # "end" (which becomes the protocol's reason for calls, if there are any), "length", "filter",
    # or a raw reason.
    stop: str = "end"
    usage: Usage | None = dataclasses.field(default_factory=Usage)
    # Characters in each delta.
    delta: int = 8
    # After the parts: "normal"; "cut", a clean end of the body; "reset", a dropped connection;
    # "stall", silence; "error", an error event; "linger", the normal end on a body left open.
    ending: str = "normal"
    # Bytes in each HTTP chunk. Default: one event.
    split: int | None = None
    gate: Gate | None = None

    @property
    def calls(self):
        return [part for part in self.parts if isinstance(part, Call)]

    def deltas(self, text):
        return [text[i : i + self.delta] for i in range(0, len(text), self.delta)] or [""]


@dataclasses.dataclass
class HttpError:
    status: int
    message: str = "Something went wrong."
    headers: dict = dataclasses.field(default_factory=dict)
    code: str | None = None


@dataclasses.dataclass
class Raw:
    """A 200 whose HTTP chunks are exactly these. They may never end."""

    chunks: object
    # "normal", "reset" or "stall".
    ending: str = "normal"


def reply(*parts, **options):
    return Reply(parts, **options)


def call(name, arguments="{}", id=None):
    """A tool call. The arguments are a value, or text to send as it is."""
    return Call(name, arguments if isinstance(arguments, str) else to_json(arguments), id)


def answer(value, *before, **options):
    """A structured answer in the form that the request asks for. A string is sent as it is."""
    text = value if isinstance(value, str) else to_json(value)

    def respond(request):
        last = call(OUTPUT_TOOL, text) if OUTPUT_TOOL in request.tools else text
        return reply(*before, last, **options)

    return respond


def overloaded(status=503):
    """An error that may be retried at once."""
    return HttpError(status, "Try again.", {"retry-after-ms": "1"})
