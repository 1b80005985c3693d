"""Daemon CPU for one call through each interface, with a small, a medium and a large input.

    scripts/bench interfaces

The model is the tests' strict `openai/chat` server, and calls come one at a time. Each size is ten
times the one before, so a figure that grows more than tenfold shows work that is not linear.
"""

import itertools
import json
import statistics
import tempfile
from collections.abc import Callable

from tests.bench.process import BenchError, cpu_ms
from tests.support import Daemon, MockProvider, Run, answer, array, obj, pb, reply
from tests.support.converse import Conversation, caller_tool

ROUNDS = 5
ROWS = obj(rows=array(obj(id="integer", name="string")))
UNIQUE = itertools.count()

# Prepares a call of one size, and returns a function that makes it.
Case = Callable[[Daemon, MockProvider, int], Callable[[], object]]


def rows(kilobytes: int) -> dict:
    return {"rows": [{"id": 10000 + i, "name": "crate é" * 10} for i in range(kilobytes * 10)]}


def wide_schema(properties: int, salt: object = "") -> str:
    return json.dumps(obj(**{f"p{i}{salt}": "string" for i in range(properties)}))


def answering(call: Callable[[Daemon], Run]) -> Case:
    def prepare(daemon, model, kilobytes):
        model.always(answer(rows(kilobytes), delta=256))
        return lambda: call(daemon).response

    return prepare


def asking(fields: Callable[[int], dict]) -> Case:
    def prepare(daemon, model, size):
        model.always(reply("Done."))
        request = fields(size)
        return lambda: daemon.run(agent_id="text", **request).response

    return prepare


def completion(daemon: Daemon) -> Run:
    schema = {"json": json.dumps(ROWS)}
    request = pb.CompletionRequest(provider="mock", model="m", prompt="Go.", output_schema=schema)
    return Run.of_stream(daemon.completions.StreamCompletion(request))


def history(messages: int) -> dict:
    roles = itertools.cycle(["ROLE_USER", "ROLE_ASSISTANT"])
    count = messages + messages % 2
    return {
        "messages": [
            {"role": next(roles), "parts": [{"text": "word " * 100}]} for _ in range(count)
        ]
    }


def attachment(kilobytes: int) -> dict:
    return {"attachments": [{"media_type": "image/png", "data": bytes(kilobytes * 1000)}]}


def sent_schema(fresh: bool) -> Case:
    def prepare(daemon, model, properties):
        model.always(
            lambda request: reply(json.dumps(dict.fromkeys(request.schema["properties"], "")))
        )

        def call():
            schema = wide_schema(properties, next(UNIQUE) if fresh else "")
            return daemon.run(agent_id="text", output_schema={"json": schema}).response

        return call

    return prepare


def declared_tools(daemon, model, count):
    model.always(reply("Done."))
    tools = [caller_tool(f"t{i}", obj(a="string", b="integer")) for i in range(count)]
    return lambda: Conversation(daemon, tools, agent_id="text", prompt="Go.").finish().response


def session(daemon, model, messages):
    model.always(reply("Done."))
    name = f"s{messages}"
    daemon.run(agent_id="text", session_id=name, **history(messages))
    return lambda: daemon.run(agent_id="text", session_id=name).response


def validation(daemon, _, kilobytes):
    value = json.dumps(rows(kilobytes), ensure_ascii=False)
    request = pb.ValidateRequest(schema={"json": json.dumps(ROWS)}, value_json=value)
    return lambda: daemon.schemas.Validate(request).valid


def live_text(daemon, model, readers):
    model.always(reply("word " * 40, delta=4))

    def call():
        streams = [daemon.start(agent_id="text", timeout=120) for _ in range(readers)]
        return all(Run.of_stream(stream).response for stream in streams)

    return call


# Each with its smallest size.
CASES: dict[str, tuple[Case, int]] = {
    "`Run`, KB of answer": (answering(lambda d: d.run(agent_id="rows")), 10),
    "`StreamRun` with parts, KB of answer": (
        answering(lambda d: d.stream(agent_id="rows", stream_parts=True)),
        10,
    ),
    "`StreamCompletion`, KB of answer": (answering(completion), 10),
    "Durable `Run`, KB of answer": (
        answering(lambda d: d.run(agent_id="rows", request_id=str(next(UNIQUE)))),
        10,
    ),
    "`Run`, messages of history": (asking(history), 5),
    "`Run` in a session, stored messages": (session, 5),
    "`Run`, KB of attachment": (asking(attachment), 50),
    "`Run` with the same schema each time, properties": (sent_schema(fresh=False), 10),
    "`Run` with a new schema each time, properties": (sent_schema(fresh=True), 10),
    "`Converse`, declared tools": (declared_tools, 2),
    "`Validate`, KB of value": (validation, 10),
    "Live text, readers at once": (live_text, 10),
}


def cost(daemon: Daemon, call: Callable[[], object]) -> float:
    samples = []
    for _ in range(1 + ROUNDS):
        before = cpu_ms(daemon.process.pid)
        if not call():
            raise BenchError("a call went wrong")
        samples.append(cpu_ms(daemon.process.pid) - before)
    return statistics.median(samples[1:])


def main() -> None:
    print(
        "| CPU ms for one call | Sizes | Small | Medium | Large |\n| --- | --- | --- | --- | --- |"
    )
    with tempfile.TemporaryDirectory() as folder, MockProvider() as model:
        config = model.config(None, memory={"compact_after_tokens": 10**6})
        text = config["agents"].pop("main")
        config["agents"] = {"text": text, "rows": text | {"output_schema": ROWS, "retries": {}}}
        daemon = Daemon(config | {"store": "sqlite:state.db"}, folder)
        try:
            for title, (case, smallest) in CASES.items():
                sizes = [smallest * 10**step for step in range(3)]
                costs = [f"{cost(daemon, case(daemon, model, size)):.3g}" for size in sizes]
                print(f"| {title} | {sizes[0]} to {sizes[2]:,} | {' | '.join(costs)} |", flush=True)
        finally:
            daemon.stop()


main()
