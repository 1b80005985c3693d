"""A request to a provider, in the same terms for every protocol, and the rules common to all."""

import dataclasses
import threading


class Rejected(Exception):
    """The provider answers with an error."""

    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise Rejected(message, status)


def require_none(problems, where):
    require(not problems, f"Invalid schema for {where}: {'; '.join(problems or [])}")


def require_known(fields, known, where):
    unknown = sorted(set(fields) - set(known.split()))
    require(not unknown, f"{where}: unknown fields {unknown}")


@dataclasses.dataclass
class Tool:
    schema: dict
    strict: bool
    description: str


@dataclasses.dataclass
class Result:
    id: str
    text: str


@dataclasses.dataclass
class Turn:
    """One message. Tool results are in a "user" turn."""

    role: str
    texts: list = dataclasses.field(default_factory=list)
    calls: list = dataclasses.field(default_factory=list)
    results: list = dataclasses.field(default_factory=list)
    # (media type, bytes)
    media: list = dataclasses.field(default_factory=list)
    signatures: list = dataclasses.field(default_factory=list)

    @property
    def text(self):
        return "".join(self.texts)


@dataclasses.dataclass
class Request:
    path: str
    # Names are in lower case.
    headers: dict
    # The body as it came, and parsed.
    raw: str = dataclasses.field(repr=False)
    body: dict = dataclasses.field(default=None, repr=False)
    model: str = ""
    system: str = ""
    turns: list = dataclasses.field(default_factory=list)
    # Tools by name.
    tools: dict = dataclasses.field(default_factory=dict)
    # "auto", "none", "required" or a tool's name.
    tool_choice: str = "auto"
    # The native output schema.
    schema: dict | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    effort: str | None = None
    # Set when Tenon closes the connection on a reply that is gated, stalled or endless.
    hung_up: threading.Event = dataclasses.field(default_factory=threading.Event, repr=False)
    # The share of a gated reply's bytes that has been written.
    share_sent: float = 0.0
    # Whether the last reply was a `pause_turn`, which is sent back as the last turn.
    follows_pause: bool = False

    @property
    def calls(self):
        return [call for turn in self.turns for call in turn.calls]

    @property
    def results(self):
        return [result for turn in self.turns for result in turn.results]

    @property
    def signatures(self):
        return [signature for turn in self.turns for signature in turn.signatures]

    @property
    def callable_tools(self):
        return [] if self.tool_choice == "none" else list(self.tools)

    @property
    def last_text(self):
        """All that the last turn says, tool results included."""
        last = self.turns[-1]
        return "\n".join([result.text for result in last.results] + last.texts)

    def turn(self, role):
        """The turn being read, or a new one if the role has changed."""
        if not self.turns or self.turns[-1].role != role:
            self.turns.append(Turn(role))
        return self.turns[-1]

    def add_result(self, id, text):
        turn = self.turn("user")
        require(not turn.texts, f"the result for {id} comes after text")
        turn.results.append(Result(id, text))

    def add_tool(self, name, legal_name, schema, strict, description):
        require(legal_name.fullmatch(name), f"illegal tool name {name!r}")
        require(name not in self.tools, f"two tools are named {name}")
        self.tools[name] = Tool(schema, strict, description)

    def check(self, legal_name, ids=True):
        """Rejects what no provider takes. Without `ids`, a call's id need not be unique."""
        last = "assistant" if self.follows_pause else "user"
        require(self.turns and self.turns[-1].role == last, f"the last turn must be the {last}'s")
        waiting = []
        for turn in self.turns:
            answered = [result.id for result in turn.results]
            require(sorted(answered) == sorted(waiting), f"calls {waiting} got results {answered}")
            waiting = [call.id for call in turn.calls]
        seen = [call.id for call in self.calls]
        require(not ids or (all(seen) and len(set(seen)) == len(seen)), f"bad call ids {seen}")
        for call in self.calls:
            require(legal_name.fullmatch(call.name), f"illegal tool name {call.name!r} in a call")
        choices = ["auto", "none", *self.tools] + (["required"] if self.tools else [])
        require(self.tool_choice in choices, f"tool choice {self.tool_choice} is not offered")
